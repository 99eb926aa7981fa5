import assert from 'node:assert/strict';
import test from 'node:test';

import { inCustomerStyle, lastPayment, loyaltyMonths } from '../src/account.js';
import { daysOverdue, heading, prorated } from '../src/invoice.js';
import { reminders, renewals } from '../src/schedule.js';

test('a plan that starts on the 31st renews at the end of short months', () => {
  assert.deepEqual(renewals('2024-01-31', 3), ['2024-02-29', '2024-03-31', '2024-04-30']);
});

test('reminders stop before the day of suspension', () => {
  assert.deepEqual(reminders(new Date(2024, 11, 17), '2025-01-07'), ['2024-12-24', '2024-12-31']);
});

test('the first month is charged by the day', () => {
  assert.equal(prorated(2900, '2024-02-20'), 1000);
});

test('an invoice is due after thirty days', () => {
  const invoice = { issued: '2024-03-01' };
  assert.equal(heading(invoice), 'Issued March 1, 2024, due Sunday the 31st of March');
  assert.equal(daysOverdue(invoice, new Date(2024, 2, 15)), 0);
  assert.equal(daysOverdue(invoice, new Date(2024, 3, 10, 23)), 10);
});

test('the account page', () => {
  assert.equal(lastPayment('2024-04-20T11:00', '2024-04-20T12:00'), 'Last paid an hour ago');
  assert.equal(loyaltyMonths('2023-01-31', '2023-04-30'), 3);
  assert.equal(inCustomerStyle('2024-12-30', { datePattern: 'DD.MM.YYYY' }), '30.12.2024');
});
