/** One line of `doctor`'s report. Only `fail` makes it exit 1. */
export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  remedy?: string;
}

export const ok = (name: string, detail: string): Check => ({ name, status: 'ok', detail });
export const warning = (name: string, detail: string, remedy?: string): Check => ({
  name,
  status: 'warn',
  detail,
  remedy,
});
export const failure = (name: string, detail: string, remedy?: string): Check => ({
  name,
  status: 'fail',
  detail,
  remedy,
});
