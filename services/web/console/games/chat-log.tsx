import { useEffect, useRef } from "preact/hooks";
import { textOf } from "#page/chat/chat";
import { t } from "#page/i18n/template";
import { Button, classes } from "#page/ui/button";
import type { ChatRecord } from "#v1/admin";
import { timeOfDay } from "../format";
import { text } from "../text";
import { Empty, Tag } from "../ui/screen";
import { FreeText, PlayerLink, Time } from "../ui/values";
import type { ReplayPoint } from "./replay";
import "./games.css";

export interface PicksPoint {
  /** Shows it in the replay. */
  onPick(point: ReplayPoint): void;
}

interface Props extends PicksPoint {
  lines: ChatRecord[];
  /** Whose lines stand out, and which of them was reported. */
  reported?: { playerId?: string; lineId: string };
}

export function ChatLog({ lines, reported, onPick }: Props) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const marked = list.current?.querySelector<HTMLElement>(".reported");
    if (marked) list.current?.scrollTo(0, marked.offsetTop - list.current.clientHeight / 2);
  }, []);
  if (!lines.length) return <Empty>{text("chat.empty")}</Empty>;
  return (
    <ol ref={list} class="chat-log" aria-label={t("chat")}>
      {lines.map(({ at, line }, index) => {
        const isTheirs = !!reported && line?.player?.id === reported.playerId;
        const isReported = isTheirs && !!reported.lineId && line?.say?.id === reported.lineId;
        return (
          <li key={index} class={classes(isTheirs && "theirs", isReported && "reported")}>
            <div class="row">
              <PlayerLink player={line?.player} />
              {isReported && <Tag tone="bad">{text("report.line")}</Tag>}
              <TimeButton at={at} onPick={onPick} />
            </div>
            <FreeText>{textOf(line?.say)}</FreeText>
          </li>
        );
      })}
    </ol>
  );
}

export function TimeButton({ number, at, onPick }: PicksPoint & ReplayPoint) {
  if (!at) return null;
  return (
    <Button class="time-button" variant="quiet" icon="play" onPress={() => onPick({ number, at })}>
      <span class="sr-only">{text("replay.show_time")}</span>
      <Time at={at} format={timeOfDay} />
    </Button>
  );
}
