// The URL holds one `after` for each page that was passed, so any page has a link and a way back.
import { Icon } from "#page/ui/icon";
import { url } from "../router";
import { text } from "../text";

export const PAGE_SIZE = 25;
/** The most that a method without a cursor gives. */
export const MAX_ROWS = 200;

/** The `limit` and `after` of a request for the page that is shown. */
export function pageRequest(): { limit: number; after: string } {
  return { limit: PAGE_SIZE, after: url.value.searchParams.getAll("after").at(-1) ?? "" };
}

/** The shown page of a list that came whole. */
export function pageOf<T>(all: T[]): { rows: T[]; next: string } {
  const start = Number(pageRequest().after) || 0;
  const end = start + PAGE_SIZE;
  return { rows: all.slice(start, end), next: end < all.length ? String(end) : "" };
}

/** `next` is the cursor of the following page, or empty on the last. */
export function Pager({ next }: { next: string }) {
  const passed = url.value.searchParams.getAll("after");
  if (!passed.length && !next) return null;
  return (
    <nav class="pager" aria-label={text("pager")}>
      {passed.length > 0 && (
        <a class="button" href={addressAfter(passed.slice(0, -1))}>
          <Icon name="left" />
          {text("pager.previous")}
        </a>
      )}
      <span class="muted-text">{text("pager.page", { page: passed.length + 1 })}</span>
      {next && (
        <a class="button" href={addressAfter([...passed, next])}>
          {text("pager.next")}
          <Icon name="right" />
        </a>
      )}
    </nav>
  );
}

function addressAfter(cursors: string[]): string {
  const address = new URL(url.value);
  address.hash = "";
  address.searchParams.delete("after");
  for (const cursor of cursors) address.searchParams.append("after", cursor);
  return address.href;
}
