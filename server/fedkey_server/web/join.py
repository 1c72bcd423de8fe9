"""The page that an invite leads to, and the download of the app.

The page is the same for everyone. The invite is in the link's fragment, which only the page's own
script reads, so opening a link neither reveals nor spends it.
"""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from fedkey_protocol.enrolment import PAGE
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_server.admin.apk import APK
from fedkey_server.errors import NotFound
from fedkey_server.web.dependencies import Server
from fedkey_server.web.pages import page

DOWNLOAD = f"{PAGE}/{APK}"
router = APIRouter(include_in_schema=False)


@router.api_route(PAGE, methods=["GET", "HEAD"])
def join(server: Server) -> Response:
    apk, service = server.storage.data / APK, server.storage.service()
    return page(
        "join",
        download=DOWNLOAD,
        size=apk.stat().st_size if apk.is_file() else None,
        origin=(service and service.url) or "",
        fewest=MIN_SURVIVORS,
    )


@router.api_route(DOWNLOAD, methods=["GET", "HEAD"])
def download_app(server: Server) -> Response:
    if not (apk := server.storage.data / APK).is_file():
        raise NotFound("the operator has not put the app here")
    return FileResponse(apk, media_type="application/vnd.android.package-archive", filename=APK)
