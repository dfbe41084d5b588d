"""The admin service's half of moderation and privacy: the methods of ModerationService."""
