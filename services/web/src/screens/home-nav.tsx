import { t } from "../i18n/template";
import { Icon, type IconName } from "../ui/icon";
import "./home-nav.css";

const LINKS: [address: string, icon: IconName, key: string][] = [
  ["/tables", "list", "tables.title"],
  ["/leaderboard", "crown", "leaderboard.title"],
  ["/profile", "person", "profile.own"],
  ["/check", "dice", "check.title"],
];

/** The home screen's links to the other screens. */
export function HomeNav() {
  return (
    <nav class="home-nav" aria-label={t("menu")}>
      {LINKS.map(([address, icon, key]) => (
        <a key={address} class="button" href={address}>
          <Icon name={icon} />
          {t(key)}
        </a>
      ))}
    </nav>
  );
}
