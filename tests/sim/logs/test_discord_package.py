import shutil

import pytest

from fedkey_common.errors import InputError

WHEN = "2025-04-18 20:00:00"


def write_package(folder, root, messages="Messages"):
    row = {"ID": 9, "Timestamp": WHEN, "Contents": "a game? <:ours:33>", "Attachments": ""}
    files = {
        "README.txt": "Your data package.",
        "Account/user.json": {"id": "11", "username": "owner"},
        "Activity/analytics/events.json": '{"user_id": "11", "body": "not typed"}\n',
        f"{messages}/index.json": {"101": "Direct Message with friend"},
        f"{messages}/c101/channel.json": {"id": "101", "type": "DM"},
        f"{messages}/c101/messages.json": [row, row | {"Contents": "", "Attachments": "a.png"}],
        f"{messages}/c102/messages.json": [],
        f"{messages}/103/messages.csv": (
            f'ID,Timestamp,Contents,Attachments\n7,{WHEN}.123000+00:00,"yes,\nsoon",\n'
        ),
    }
    for name, content in files.items():
        folder.write(f"{root}/{name}", content)
    return folder.path / root


@pytest.mark.parametrize("messages", ["Messages", "messages", "メッセージ"])
@pytest.mark.parametrize("zipped", [False, True])
def test_all_channels_of_a_package_are_one_persons(folder, messages, zipped):
    path = write_package(folder, "ann", messages)
    if zipped:
        path = type(path)(shutil.make_archive(path, "zip", path))
    assert folder.rows(path) == [
        ("ann", "2025-04-18T20:00:00.123000+00:00", "yes,\nsoon"),
        ("ann", "2025-04-18T20:00:00", "a game? :ours:"),
    ]
    assert "Discord's data package (2 files)" in folder.summary
    assert "attachments without text: 1" in folder.summary
    assert "Note" not in folder.summary


def test_two_packages_of_the_same_name_are_two_people(folder):
    write_package(folder, "ann/package")
    write_package(folder, "bo/package")
    assert len({user for user, _, _ in folder.rows()}) == 2


def test_a_damaged_channel_stops_the_command(folder):
    folder.write("ann/Messages/c104/messages.json", '[{"ID": 9, "Contents": "cut sh')
    with pytest.raises(InputError, match="c104"):
        folder.rows(write_package(folder, "ann"))
