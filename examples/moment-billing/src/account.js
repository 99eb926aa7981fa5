import moment from 'moment';

export function lastPayment(paid, now) {
  return `Last paid ${moment(paid).from(now)}`;
}

export function loyaltyMonths(joined, now) {
  return moment(now).diff(joined, 'months');
}

export function inCustomerStyle(date, customer) {
  return moment(date).format(customer.datePattern);
}
