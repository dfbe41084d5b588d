import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Emoticon } from "#v1/gateway";
import type { Occupant } from "#v1/table";
import { bidiIsolate, t } from "../i18n/template";
import { ReportButton } from "../moderation/dialogs";
import { session } from "../net/session";
import { BlockButton } from "../player/block-button";
import { useAnchor } from "../ui/anchor";
import { Button, classes } from "../ui/button";
import { focusPrompt } from "../ui/focus";
import { Token } from "../ui/token";
import * as chat from "./chat";
import { ChatInput } from "./input";
import "./chat.css";

const EMOTICONS = Object.values(Emoticon).filter(
  (value): value is Emoticon => typeof value === "number" && value !== Emoticon.UNSPECIFIED,
);
const LEAST_DOCKED_PX = 220;

interface Props {
  roomId: string;
  /** In seat order. */
  occupants: (Occupant | undefined)[];
}

/** The top bar's speech bubble, and the panel that it opens. */
export function Chat(props: Props) {
  const container = useRef<HTMLDivElement>(null);
  const open = chat.chatOpen.value;
  const unread = open ? 0 : chat.unread(props.roomId);
  const line = chat.bubble.value;
  const toggle = () => {
    chat.chatOpen.value = !open;
    if (open && document.querySelector(".own-prompt")) focusPrompt();
    else container.current?.querySelector("button")?.focus();
  };
  useEffect(
    () => () => {
      chat.chatOpen.value = false;
    },
    [],
  );
  return (
    <div ref={container} class="chat-container">
      <Button variant="quiet" icon="chat" label={t("chat")} expanded={open} onPress={toggle} />
      {unread > 0 && <span class="badge">{Math.min(unread, 99)}</span>}
      <div role="status">
        {line && !open && (
          <p key={chat.keyOf(line)} class={classes("bubble", line.say?.kind.case)}>
            <bdi>{line.player?.nickname}</bdi> <span dir="auto">{chat.textOf(line.say)}</span>
          </p>
        )}
      </div>
      {open && <Panel {...props} onClose={toggle} />}
    </div>
  );
}

function Panel({ roomId, occupants, onClose }: Props & { onClose(): void }) {
  const [muting, setMuting] = useState(false);
  const panel = useAnchor(findPlace);
  const log = useRef<HTMLDivElement>(null);
  const lines = chat.linesOf(roomId);
  const last = lines.at(-1);
  const me = session.player.value?.id;
  const players = occupants.map((occupant) =>
    occupant?.kind.case === "player" ? occupant.kind.value : undefined,
  );
  const others = players.filter((player) => player !== undefined).filter(({ id }) => id !== me);
  const isMuted = (id: string) => chat.muted.value.includes(id);
  useLayoutEffect(() => {
    log.current?.scrollTo(0, log.current.scrollHeight);
    if (last) chat.markRead(last);
  }, [last, chat.pending.value, chat.muted.value]);
  useEffect(() => {
    // On a phone, focusing would open the keyboard over the emoticons.
    if (matchMedia("(pointer: fine)").matches) panel.current?.querySelector("input")?.focus();
  }, []);

  return (
    <section
      ref={panel}
      class="chat paper"
      aria-label={t("chat")}
      onKeyDown={(event) => event.key === "Escape" && !event.isComposing && onClose()}
    >
      <header class="spread">
        <h2>{t("chat")}</h2>
        {others.length > 0 && (
          <Button
            variant="quiet"
            icon="muted"
            label={t("chat.muting")}
            expanded={muting}
            onPress={() => setMuting(!muting)}
          />
        )}
        <Button variant="quiet" icon="close" label={t("close")} onPress={onClose} />
      </header>
      {muting && (
        <div class="chips">
          {others.map(({ id, nickname }) => (
            <Button key={id} onPress={() => chat.toggleMuted(id)}>
              <span class="name">
                {t(isMuted(id) ? "chat.unmute" : "chat.mute", { name: bidiIsolate(nickname) })}
              </span>
            </Button>
          ))}
          {others.map((player) => (
            <BlockButton key={`block ${player.id}`} player={player} />
          ))}
          <ReportButton players={others} roomId={roomId} />
        </div>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div ref={log} class="lines" role="log" aria-label={t("chat")} tabIndex={0}>
        {!lines.length && <p class="muted-text">{t("chat.empty")}</p>}
        {lines.map((line) => {
          const seat = players.findIndex((player) => player?.id === line.player?.id) + 1;
          return (
            <p key={chat.keyOf(line)} class={classes("line", line.player?.id === me && "mine")}>
              <small>
                {seat > 0 && <Token seat={seat} />} <bdi>{line.player?.nickname}</bdi>
              </small>
              <span dir="auto">{chat.textOf(line.say)}</span>
              {line.player && <ReportButton players={[line.player]} roomId={roomId} line={line} />}
            </p>
          );
        })}
        {others
          .filter(({ id }) => isMuted(id))
          .map(({ id, nickname }) => (
            <p key={id} class="muted-text">
              {t("chat.muted", { name: bidiIsolate(nickname) })}
            </p>
          ))}
        {chat.pending.value.map((said) => (
          <p key={said.id} class="line mine pending" aria-hidden="true">
            <span dir="auto">{chat.textOf(said)}</span>
          </p>
        ))}
      </div>
      <div class="emoticons">
        {EMOTICONS.map((value) => (
          <Button
            key={value}
            variant="quiet"
            label={chat.emoticonText(value)}
            onPress={() => chat.say({ case: "emoticon", value })}
          >
            {chat.emoticonText(value).split(" ")[0]}
          </Button>
        ))}
      </div>
      <ChatInput />
    </section>
  );
}

/** At a table: the docked sheet or the middle of the board, which leaves all else in view. */
function findPlace(): Element | null {
  const sheet = document.querySelector(".sheet");
  const isDocked = getComputedStyle(document.documentElement).getPropertyValue("--docked") === "1";
  if (isDocked && sheet && sheet.clientHeight >= LEAST_DOCKED_PX) return sheet;
  return document.querySelector(".board-area .middle") ?? document.querySelector(".board-area");
}
