// The screens and dialogs that a first game does not need. They share one lazy chunk, since each
// further chunk splits the code of the first load, which then compresses worse.
export { CheckFile } from "./dice/screen";
export { ReportDialog } from "./moderation/report";
export { Banned, SanctionDialog } from "./moderation/sanction";
export { Account } from "./player/account";
export { Leaderboard } from "./player/leaderboard";
export { Profile } from "./player/profile";
export { Transfer } from "./player/transfer";
export { ReplayScreen } from "./replay/screen";
export { ReviewScreen } from "./review/screen";
