import { useState } from "preact/hooks";
import { t } from "#page/i18n/template";
import { AdminService, type CreateCredentialResponse, type Credential, Role } from "#v1/admin";
import { change } from "../api";
import { operator, roleName } from "../operator";
import { addressOf } from "../router";
import { text } from "../text";
import { DataTable } from "../ui/data-table";
import { Field, FormButton, Select, type Values } from "../ui/form";
import { Pager, pageOf } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Facts, Panel, Screen, Tag } from "../ui/screen";
import { SecretDialog } from "../ui/secret-dialog";
import { Time } from "../ui/values";

const ROLES = [Role.VIEWER, Role.MODERATOR, Role.OWNER, Role.SERVER];
const MAX_NAME_LENGTH = 40;
const { createCredential, listCredentials, revokeCredential } = AdminService.method;

export function Operators() {
  const query = useQuery(listCredentials, {});
  return (
    <Screen title={text("operators")} lead={text("operators.lead")} actions={<AddButton />}>
      <Panel>
        <Loaded query={query}>
          {({ credentials }) => {
            const { rows, next } = pageOf(credentials);
            return (
              <>
                <CredentialTable credentials={rows} />
                <Pager next={next} />
              </>
            );
          }}
        </Loaded>
      </Panel>
      <Panel title={text("operators.roles")}>
        <Facts
          class="record-facts stack"
          of={ROLES.map((role) => [roleName(role), text(`role.${Role[role].toLowerCase()}.may`)])}
        />
      </Panel>
    </Screen>
  );
}

function CredentialTable({ credentials }: { credentials: Credential[] }) {
  return (
    <DataTable
      rows={credentials}
      keyOf={({ name }) => name}
      columns={[
        {
          title: text("operators.name"),
          cell: ({ name }) => (
            <div class="chips">
              <a href={addressOf("/audit", { operator: name })}>
                <b>{name}</b>
              </a>
              {name === operator.value?.name && <span class="tag you">{t("you")}</span>}
            </div>
          ),
        },
        { title: text("role"), cell: ({ role }) => roleName(role) },
        {
          title: text("operators.created"),
          cell: ({ createdAt, createdBy }) =>
            createdAt ? (
              <>
                <Time at={createdAt} /> <small>{createdBy}</small>
              </>
            ) : (
              text("operators.in_file")
            ),
        },
        {
          title: text("state"),
          cell: ({ revokedAt }) => (
            <div class="chips">
              <Tag tone={!revokedAt && "good"}>
                {text(revokedAt ? "operators.revoked" : "operators.active")}
              </Tag>
              <Time at={revokedAt} />
            </div>
          ),
        },
        {
          title: text("actions"),
          kind: "actions",
          cell: ({ name, createdAt, revokedAt }) =>
            createdAt &&
            !revokedAt && (
              <FormButton
                danger
                action={text("operators.revoke")}
                title={text("operators.revoke.question", { name })}
                effect={text("operators.revoke.effect")}
                onSubmit={() => change(revokeCredential, { name })}
              />
            ),
        },
      ]}
    />
  );
}

function AddButton() {
  const [created, setCreated] = useState<CreateCredentialResponse>();
  const add = async ({ name, role }: Values) =>
    setCreated(await change(createCredential, { name, role: Number(role) }));
  return (
    <>
      <FormButton
        variant="primary"
        icon="plus"
        action={text("operators.add")}
        title={text("operators.add")}
        effect={text("operators.add.effect")}
        onSubmit={add}
      >
        <Field label={text("operators.name")} note={text("operators.name.note")}>
          <input name="name" required maxLength={MAX_NAME_LENGTH} autocomplete="off" />
        </Field>
        <Field label={text("role")}>
          <Select name="role" options={ROLES.map((role) => [String(role), roleName(role)])} />
        </Field>
      </FormButton>
      {created && (
        <SecretDialog
          title={text("operators.key", created.credential)}
          note={text("operators.key.note")}
          secret={created.key}
          onClose={() => setCreated(undefined)}
        />
      )}
    </>
  );
}
