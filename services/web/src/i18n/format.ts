import { language } from "./language";

/** Money counts ₩1,000: 75 is 7.5만원, or ₩75,000. */
export function money(amount: number): string {
  const sign = amount < 0 ? "−" : "";
  const size = Math.abs(amount);
  if (language.value === "en") return `${sign}₩${(size * 1000).toLocaleString("en")}`;
  return size ? `${sign}${(size / 10).toLocaleString("ko")}만원` : "0원";
}

/** For where `money` does not fit: ₩75k. */
export function shortMoney(amount: number): string {
  return language.value === "en" && amount ? `₩${amount.toLocaleString("en")}k` : money(amount);
}

export function seconds(ms: number): number {
  return Math.max(0, Math.ceil(ms / 1000));
}

/** As on a clock: 12:05. */
export function minutes(ms: number): string {
  const whole = seconds(ms);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
