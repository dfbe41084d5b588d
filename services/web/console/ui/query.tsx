import type {
  DescMessage,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { describeRefusal, t } from "#page/i18n/template";
import { Button } from "#page/ui/button";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { call, changeCount, refusalOf } from "../api";
import { text } from "../text";

const PASSING_REFUSALS = [RefusalCode.UNAVAILABLE, RefusalCode.INTERNAL, RefusalCode.TOO_FAST];

export interface Query<T> {
  value?: T;
  refusal?: Refusal;
  reload(): void;
}

interface Options {
  /** Fetches again this often while the tab is shown. */
  pollMs?: number;
  /** Does not fetch again after a change: for a read that is audited, or large. */
  once?: boolean;
}

/** A method's response. The last one stays while the same request is fetched again. */
export function useQuery<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  options?: Options,
): Query<MessageShape<O>> {
  return useLoaded(() => call(method, request), method.name + JSON.stringify(request), options);
}

/** The same for any function that fails with `Refused`. `key` names what it loads. */
export function useLoaded<T>(load: () => Promise<T>, key: string, options: Options = {}): Query<T> {
  const [loaded, setLoaded] = useState<{ key?: string; value?: T; refusal?: Refusal }>({});
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    let isActive = true;
    let timer = 0;
    const run = async (isWanted: boolean) => {
      const outcome = isWanted
        ? await load().then(
            (value) => ({ value, refusal: undefined }),
            (error) => ({ refusal: refusalOf(error) }),
          )
        : undefined;
      if (!isActive) return;
      if (outcome) setLoaded((last) => ({ ...(last.key === key && last), key, ...outcome }));
      if (options.pollMs) timer = setTimeout(() => run(!document.hidden), options.pollMs);
    };
    void run(true);
    return () => {
      isActive = false;
      clearTimeout(timer);
    };
  }, [key, reloads, options.once || changeCount.value]);
  const reload = () => {
    setLoaded((last) => ({ ...last, refusal: undefined }));
    setReloads(reloads + 1);
  };
  return { ...(loaded.key === key && loaded), reload };
}

/** A spinner, the refusal, or what `children` makes of the value. A stale value stays in view. */
export function Loaded<T>(props: { query: Query<T>; children(value: T): ComponentChildren }) {
  const { value, refusal, reload } = props.query;
  return (
    <>
      {refusal && (
        <div class="refusal" role="alert">
          <p>{describeRefusal(refusal)}</p>
          {PASSING_REFUSALS.includes(refusal.code) && (
            <Button onPress={reload}>{text("retry")}</Button>
          )}
        </div>
      )}
      {value !== undefined && props.children(value)}
      {value === undefined && !refusal && (
        <p class="loading empty" role="status">
          {t("loading")}
        </p>
      )}
    </>
  );
}
