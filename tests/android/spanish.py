"""An aggregator that serves a Spanish bundle, pretrained here from the pack's guard text."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace

from fedkey_android.demo.aggregator import serving
from fedkey_android.demo.companions import enrol
from fedkey_models.languages import pack_for
from fedkey_server.admin.commands import open_admin
from tests.samples import TINY


@contextmanager
def aggregator(folder):
    """Yield an invite's link, and the token of the account that was made with it."""
    from fedkey_export.pretrain import pretrain_bundle  # imports torch

    text, bundle, data = folder / "spanish.txt", folder / "spanish", folder / "spanish-server"
    text.write_text(pack_for("es").guard.read_text("utf-8") * 5, "utf-8")
    pretrain_bundle([text], bundle, replace(TINY, language="es"), threads=1, overwrite=False)
    with serving(data, {}, model=bundle), open_admin(data) as admin, ExitStack() as stack:
        (invite,) = admin.invite(1, 3600)
        yield invite.app_link, enrol(stack, invite, "phone").token
