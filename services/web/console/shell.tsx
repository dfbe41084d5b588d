// The menu and the banner around every screen.
import type { DescMethod } from "@bufbuild/protobuf";
import type { ComponentChildren, ComponentType } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "#page/i18n/template";
import { Button, classes } from "#page/ui/button";
import { Icon, type IconName } from "#page/ui/icon";
import { LanguageButton } from "#page/ui/layout";
import { ModerationService } from "#v1/moderation";
import { count } from "./format";
import { operator, roleName, signOut } from "./operator";
import { url } from "./router";
import { text } from "./text";
import { useQuery } from "./ui/query";
import "./shell.css";

const POLL_MS = 15_000;
const { getAnnouncement, listReports } = ModerationService.method;

export interface Section {
  name: string;
  path: string;
  icon: IconName;
  /** It is shown only to a role that may call this. */
  needs: DescMethod;
  List: ComponentType;
  /** The screen at `path`/ID. */
  Item?: ComponentType<{ id: string }>;
}

interface Props {
  sections: Section[];
  current?: Section;
  children: ComponentChildren;
}

export function Shell({ sections, current, children }: Props) {
  const [menuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  useEffect(() => setMenuOpen(false), [url.value]);
  // A new screen or page begins at its top, for the keyboard too.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [url.value.pathname, url.value.searchParams.getAll("after").length]);
  return (
    <div class="shell">
      <header class={classes("sidebar", menuOpen && "open")}>
        <Button class="skip" variant="primary" onPress={() => main.current?.focus()}>
          {text("skip")}
        </Button>
        <div class="spread">
          <a class="brand" href="/">
            <img src="/icon.svg" alt="" width="28" height="28" />
            Roundtrip
          </a>
          <Button
            class="menu-button"
            variant="quiet"
            icon={menuOpen ? "close" : "menu"}
            label={t("menu")}
            expanded={menuOpen}
            onPress={() => setMenuOpen(!menuOpen)}
          />
        </div>
        <nav aria-label={t("menu")}>
          {sections.map((section) => (
            <a key={section.path} href={section.path} aria-current={section === current && "page"}>
              <Icon name={section.icon} />
              <span>{text(section.name)}</span>
              {section.needs === listReports && <OpenReportCount />}
            </a>
          ))}
        </nav>
        <Account />
      </header>
      <main ref={main} tabIndex={-1}>
        <MaintenanceBanner />
        {children}
      </main>
    </div>
  );
}

function Account() {
  if (!operator.value) return null;
  const { name, role } = operator.value;
  return (
    <div class="account">
      <p>
        <bdi class="name">{name}</bdi> <span class="tag">{roleName(role)}</span>
      </p>
      <LanguageButton variant="quiet" />
      <Button variant="quiet" icon="exit" onPress={signOut}>
        {text("sign_out")}
      </Button>
    </div>
  );
}

function OpenReportCount() {
  const { value } = useQuery(listReports, { state: "open", limit: 1 }, { pollMs: POLL_MS });
  return value?.open ? <span class="badge">{count(value.open)}</span> : null;
}

function MaintenanceBanner() {
  const { value } = useQuery(getAnnouncement, {}, { pollMs: POLL_MS });
  if (!value?.announcement?.maintenance) return null;
  return (
    <a class="maintenance-banner" href="/notice">
      <Icon name="pause" />
      {text("maintenance.banner")}
    </a>
  );
}
