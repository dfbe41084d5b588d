import { useState } from "preact/hooks";
import { type SetWebhookResponse, type Webhook, WebhookService } from "#v1/webhooks";
import { change } from "../api";
import { count } from "../format";
import { addressOf } from "../router";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { Field, FormButton, type Values } from "../ui/form";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tag } from "../ui/screen";
import { SecretDialog } from "../ui/secret-dialog";
import { Deliveries, POLL_MS } from "./deliveries";
import "./webhooks.css";

const MAX_NAME_LENGTH = 40;
const MAX_URL_LENGTH = 2048;
const { listWebhooks, removeWebhook, resendUndelivered, setWebhook } = WebhookService.method;

interface Editing {
  /** Every type of event. */
  types: string[];
  onSaved(saved: SetWebhookResponse): void;
}

export function Webhooks() {
  const query = useQuery(listWebhooks, {}, { pollMs: POLL_MS });
  const [saved, onSaved] = useState<SetWebhookResponse>();
  const editing = { types: query.value?.types ?? [], onSaved };
  return (
    <Screen
      title={text("webhooks")}
      lead={text("webhooks.lead")}
      actions={query.value && <EditButton {...editing} />}
    >
      <Panel>
        <Loaded query={query}>
          {({ webhooks }) => <WebhookTable webhooks={webhooks} {...editing} />}
        </Loaded>
      </Panel>
      {query.value && <Deliveries names={query.value.webhooks.map(({ name }) => name)} />}
      {saved && (
        <SecretDialog
          title={text("webhooks.secret", saved.webhook)}
          note={text("webhooks.secret.note")}
          secret={saved.secret}
          onClose={() => onSaved(undefined)}
        />
      )}
    </Screen>
  );
}

function WebhookTable({ webhooks, ...editing }: Editing & { webhooks: Webhook[] }) {
  return (
    <DataTable
      rows={webhooks}
      keyOf={({ name }) => name}
      empty={text("webhooks.empty")}
      columns={[
        {
          title: text("webhook"),
          cell: ({ name, url }) => (
            <>
              <a href={addressOf("/webhooks", { webhook: name })}>
                <b>{name}</b>
              </a>
              <code class="webhook-url">{url}</code>
            </>
          ),
        },
        {
          title: text("webhooks.events"),
          cell: ({ types }) =>
            types.map((type) => nameOf("event", type)).join(", ") || text("webhooks.all_events"),
        },
        {
          title: text("state"),
          cell: ({ pending, failed }) => (
            <div class="chips">
              {pending > 0 && (
                <Tag tone="caution">{text("webhooks.pending", { count: count(pending) })}</Tag>
              )}
              {failed > 0 && (
                <Tag tone="bad">{text("webhooks.failed", { count: count(failed) })}</Tag>
              )}
              {!pending && !failed && <Tag tone="good">{text("webhooks.up_to_date")}</Tag>}
            </div>
          ),
        },
        {
          title: text("actions"),
          kind: "actions",
          cell: (webhook) => <Actions webhook={webhook} {...editing} />,
        },
      ]}
    />
  );
}

function Actions({ webhook, ...editing }: Editing & { webhook: Webhook }) {
  const { name, pending, failed } = webhook;
  return (
    <div class="chips webhook-actions">
      {pending + failed > 0 && (
        <FormButton
          action={text("webhooks.resend")}
          title={text("webhooks.resend")}
          effect={text("webhooks.resend.effect", { name })}
          onSubmit={() => change(resendUndelivered, { name })}
        />
      )}
      <EditButton webhook={webhook} {...editing} />
      <FormButton
        danger
        action={text("webhooks.remove")}
        title={text("webhooks.remove.question", { name })}
        effect={text("webhooks.remove.effect")}
        onSubmit={() => change(removeWebhook, { name })}
      />
    </div>
  );
}

/** Without a webhook, it adds one. */
function EditButton({ webhook, types, onSaved }: Editing & { webhook?: Webhook }) {
  const save = async (values: Values) => {
    const request = {
      name: webhook?.name ?? values.name,
      url: values.url,
      types: types.filter((type) => values[type]),
      newSecret: Boolean(values.new_secret),
    };
    onSaved(await change(setWebhook, request));
  };
  return (
    <FormButton
      variant={webhook ? undefined : "primary"}
      icon={webhook ? undefined : "plus"}
      label={webhook && text("webhooks.edit")}
      action={text(webhook ? "webhooks.save" : "webhooks.add")}
      title={webhook?.name ?? text("webhooks.add")}
      effect={text("webhooks.add.effect")}
      onSubmit={save}
    >
      {!webhook && (
        <Field label={text("operators.name")}>
          <input name="name" required maxLength={MAX_NAME_LENGTH} autocomplete="off" />
        </Field>
      )}
      <Field label={text("webhooks.url")}>
        <input
          name="url"
          type="url"
          required
          maxLength={MAX_URL_LENGTH}
          defaultValue={webhook?.url}
          placeholder="https://"
        />
      </Field>
      <fieldset class="event-types">
        <legend>{text("webhooks.events.note")}</legend>
        {types.map((type) => (
          <Checkbox
            key={type}
            name={type}
            label={nameOf("event", type)}
            initial={webhook?.types.includes(type)}
          />
        ))}
      </fieldset>
      {webhook && <Checkbox name="new_secret" label={text("webhooks.new_secret")} />}
    </FormButton>
  );
}

function Checkbox({ name, label, initial }: { name: string; label: string; initial?: boolean }) {
  return (
    <label class="webhook-choice">
      <input type="checkbox" name={name} defaultChecked={initial} />
      {label}
    </label>
  );
}
