import moment from 'moment';

/** What a customer who joins in the middle of a month pays for the rest of it, in cents. */
export function prorated(cents, joined) {
  const day = moment(joined);
  const left = day.daysInMonth() - day.date() + 1;
  return Math.round((cents * left) / day.daysInMonth());
}

export function heading(invoice) {
  const due = moment(invoice.issued).add(30, 'days').format('dddd [the] Do [of] MMMM');
  return `Issued ${moment(invoice.issued).format('LL')}, due ${due}`;
}

export function daysOverdue(invoice, today) {
  return Math.max(0, moment(today).diff(moment(invoice.issued).add(30, 'days'), 'days'));
}
