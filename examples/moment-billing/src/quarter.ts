import moment, { Moment } from 'moment';

export interface Quarter {
  label: string;
  opens: Date;
}

export function quarterOf(date: Date | string): Quarter {
  const opens: Moment = moment(date).startOf('quarter');
  return { label: opens.format('[Q]Q YYYY'), opens: opens.toDate() };
}

export function firstQuarter(): string {
  const founded: Moment = moment('2019-05-06').startOf('quarter');
  return founded.format('[Q]Q YYYY');
}
