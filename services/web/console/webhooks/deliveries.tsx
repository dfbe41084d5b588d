import { type WebhookDelivery, type WebhookDelivery_Attempt, WebhookService } from "#v1/webhooks";
import { change } from "../api";
import { count, exactTime } from "../format";
import { parameter } from "../router";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { ChoiceFilter, Filters, TextFilter } from "../ui/filters";
import { FormButton } from "../ui/form";
import { Pager, pageRequest } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Facts, Panel, Screen, Tag, type Tone } from "../ui/screen";
import { GameLink, Time } from "../ui/values";

export const POLL_MS = 3000;
const TONES: Record<string, Tone> = { pending: "caution", delivered: "good", failed: "bad" };
const { getDelivery, listDeliveries, resendDelivery } = WebhookService.method;

/** `names` are the webhooks'. */
export function Deliveries({ names }: { names: string[] }) {
  const filters = {
    webhook: parameter("webhook"),
    state: parameter("state"),
    roomId: parameter("room"),
  };
  const query = useQuery(listDeliveries, { ...filters, ...pageRequest() }, { pollMs: POLL_MS });
  return (
    <Panel title={text("deliveries")}>
      <Filters>
        <ChoiceFilter
          name="webhook"
          label={text("webhook")}
          options={names.map((name) => [name, name])}
        />
        <ChoiceFilter
          name="state"
          label={text("state")}
          options={Object.keys(TONES).map((state) => [state, nameOf("delivery.state", state)])}
        />
        <TextFilter name="room" label={text("game.id")} />
      </Filters>
      <Loaded query={query}>
        {({ deliveries, next }) => (
          <>
            <DeliveryTable deliveries={deliveries} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function DeliveryTable({ deliveries }: { deliveries: WebhookDelivery[] }) {
  return (
    <DataTable
      rows={deliveries}
      keyOf={({ id }) => id}
      empty={text("deliveries.empty")}
      columns={[
        { title: text("when"), cell: ({ event }) => <Time at={event?.timestamp} /> },
        {
          title: text("event"),
          cell: (delivery) => (
            <a href={`/webhooks/${delivery.id}`}>
              <b>{eventName(delivery)}</b>
            </a>
          ),
        },
        { title: text("game"), cell: (delivery) => <GameLink roomId={roomOf(delivery)} /> },
        { title: text("webhook"), cell: ({ webhook }) => webhook },
        { title: text("state"), cell: ({ state }) => <State state={state} /> },
        { title: text("delivery.answer"), cell: ({ attempts }) => answerOf(attempts[0]) },
        {
          title: text("delivery.attempts"),
          kind: "number",
          cell: ({ attemptCount }) => count(attemptCount),
        },
        { title: text("actions"), kind: "actions", cell: ({ id }) => <ResendButton id={id} /> },
      ]}
    />
  );
}

export function DeliveryScreen({ id }: { id: string }) {
  const query = useQuery(getDelivery, { deliveryId: id }, { pollMs: POLL_MS });
  const shown = query.value?.delivery;
  return (
    <Screen
      title={shown ? eventName(shown) : text("delivery")}
      parent={{ href: "/webhooks", title: text("webhooks") }}
      tags={shown && <State state={shown.state} />}
      actions={shown && <ResendButton id={id} />}
    >
      <Loaded query={query}>
        {({ delivery, body }) => delivery && <DeliveryDetails delivery={delivery} body={body} />}
      </Loaded>
    </Screen>
  );
}

function DeliveryDetails({ delivery, body }: { delivery: WebhookDelivery; body: string }) {
  const { event, nextAttemptAt } = delivery;
  const roomId = roomOf(delivery);
  return (
    <>
      <Panel>
        <Facts
          of={[
            [text("webhook"), delivery.webhook],
            [text("when"), <Time key="at" at={event?.timestamp} />],
            [text("game"), roomId && <GameLink key="game" roomId={roomId} />],
            [text("delivery.attempts"), count(delivery.attemptCount)],
            [
              text("delivery.next"),
              nextAttemptAt && <Time key="next" at={nextAttemptAt} format={exactTime} />,
            ],
          ]}
        />
      </Panel>
      <Panel title={text("delivery.latest_attempts")}>
        <DataTable
          rows={delivery.attempts}
          empty={text("delivery.no_attempt")}
          columns={[
            { title: text("when"), cell: ({ at }) => <Time at={at} format={exactTime} /> },
            { title: text("delivery.answer"), cell: answerOf },
            {
              title: text("delivery.took"),
              kind: "number",
              cell: ({ durationMs }) => `${count(durationMs)} ms`,
            },
          ]}
        />
      </Panel>
      <Panel title={text("delivery.body")}>
        <pre class="webhook-body">
          <code>{JSON.stringify(JSON.parse(body), null, 2)}</code>
        </pre>
      </Panel>
    </>
  );
}

function ResendButton({ id }: { id: string }) {
  return (
    <FormButton
      action={text("delivery.resend")}
      title={text("delivery.resend")}
      effect={text("delivery.resend.effect")}
      onSubmit={() => change(resendDelivery, { deliveryId: id })}
    />
  );
}

function State({ state }: { state: string }) {
  return <Tag tone={TONES[state]}>{nameOf("delivery.state", state)}</Tag>;
}

function eventName({ event }: WebhookDelivery): string {
  return nameOf("event", event?.type ?? "");
}

function roomOf({ event }: WebhookDelivery): string {
  return event?.data?.kind.value?.roomId ?? "";
}

function answerOf(attempt?: WebhookDelivery_Attempt): string {
  if (!attempt) return "";
  return attempt.status ? `HTTP ${attempt.status}` : nameOf("delivery.error", attempt.error);
}
