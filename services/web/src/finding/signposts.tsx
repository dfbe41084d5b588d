import { Icon, type IconName } from "../ui/icon";
import { t } from "../words/template";
import "./finding.css";

const SIGNPOSTS: [address: string, icon: IconName, key: string][] = [
  ["/tables", "list", "tables.title"],
  ["/leaderboard", "crown", "leaderboard.title"],
  ["/profile", "person", "profile.own"],
  ["/check", "dice", "check.title"],
];

/** The home screen's links to everything around a game. */
export function Signposts() {
  return (
    <nav class="signposts" aria-label={t("menu")}>
      {SIGNPOSTS.map(([address, icon, key]) => (
        <a key={address} class="button" href={address}>
          <Icon name={icon} />
          {t(key)}
        </a>
      ))}
    </nav>
  );
}
