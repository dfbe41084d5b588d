"""The API's methods for the notice to all players, and the maintenance switch."""

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.moderation.fields import read_seconds, read_text
from roundtrip.runtime.sanctions import ANNOUNCEMENT, announce, announcement_in
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.conduct_pb2 import Announcement
from roundtrip.v1.restriction_pb2 import Restriction


async def get_announcement(
    context: Context, _: Caller, __: api.GetAnnouncementRequest
) -> api.GetAnnouncementResponse:
    stored = await context.restrictions.read(ANNOUNCEMENT)
    return api.GetAnnouncementResponse(
        announcement=announcement_in(stored, context.now_ms() / 1000)
    )


async def set_notice(
    context: Context, _: Caller, request: api.SetNoticeRequest
) -> api.SetNoticeResponse:
    notice = Announcement(
        notice_ko=read_text(request.notice_ko, "notice_ko", optional=True),
        notice_en=read_text(request.notice_en, "notice_en", optional=True),
    )
    if read_seconds(request.seconds, "seconds") and notice.ByteSize():
        notice.notice_until = context.now_ms() // 1000 + request.seconds

    def edit(restriction: Restriction) -> None:
        notice.maintenance = restriction.announcement.maintenance
        announce(notice, restriction)

    await context.restrictions.change(ANNOUNCEMENT, edit)
    return api.SetNoticeResponse(announcement=notice)


async def set_maintenance(
    context: Context, _: Caller, request: api.SetMaintenanceRequest
) -> api.SetMaintenanceResponse:
    announcement = Announcement()

    def edit(restriction: Restriction) -> None:
        announcement.CopyFrom(announcement_in(restriction, context.now_ms() / 1000))
        announcement.maintenance = request.on
        announce(announcement, restriction)

    await context.restrictions.change(ANNOUNCEMENT, edit)
    return api.SetMaintenanceResponse(announcement=announcement)


HANDLERS: Handlers = {
    api.GetAnnouncementRequest: get_announcement,
    api.SetNoticeRequest: set_notice,
    api.SetMaintenanceRequest: set_maintenance,
}
