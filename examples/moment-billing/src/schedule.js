import moment from 'moment';

const DAY = 'YYYY-MM-DD';

/** The days on which a monthly plan renews. A short month does not move the later ones. */
export function renewals(started, count) {
  return Array.from({ length: count }, (_, index) => moment(started).add(index + 1, 'months').format(DAY));
}

/** The weekly reminders between an invoice's due date and the account's suspension. */
export function reminders(due, suspended) {
  const days = [];
  const next = moment(due).add(1, 'week');
  while (next.isBefore(suspended, 'day')) {
    days.push(next.format(DAY));
    next.add(1, 'week');
  }
  return days;
}
