import { t } from "../i18n/template";

/** The way into a review, `short` for a top bar. Of this folder, only this is in the first load. */
export function ReviewLink({ roomId, short }: { roomId: string; short?: boolean }) {
  return (
    <a class="button primary" href={`/review/${roomId}`}>
      {t(short ? "review.title" : "review.open")}
    </a>
  );
}
