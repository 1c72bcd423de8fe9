import pytest

from tests.samples import SENTENCES

RULE = "=" * 62
NAMED = {
    "Discord": f"{RULE}\nGuild: Club\nChannel: general\n{RULE}\n\n[3/19/2024 9:05 PM] a\nprivate\n",
    "iMessage": "Mar 19, 2024  9:05:10 AM (Read by you after 2 seconds)\nMe\nprivate\n",
    "Signal": "[2024-05-17 08:00:00] Me: private\n(- B: 👍 -)\n",
    "LINE": "[LINE] Chat history with A\nSaved on: 19/03/2024, 21:05\n\n21:05\tA\tprivate\n",
    "KakaoTalk": "A 님과 카카오톡 대화\n저장한 날짜 : 2024-03-19 21:05\n[A] [9:05] private\n",
    "Telegram": "Ann Roe, [19.03.2024 21:05]\nprivate\n",
    "IRC": "[2024-03-19 21:05:00] <ann> bo: private\n",
    "e-mail": "From a@example.org Tue Mar 19 21:05:00 2024\nSubject: hi\n\nprivate\n",
    "subtitles": "1\n00:00:01,000 --> 00:00:02,500\nprivate\n",
    "vMessage": "BEGIN:VMSG\nVERSION:1.1\nprivate\n",
    "RTF": "{\\rtf1\\ansi private}",
}
# One message each. A file has several, from two people.
UNNAMED = [
    "21:0{n}\t{who}\tprivate",
    "21:0{n} {who} private",
    "[{who}] [9:0{n} PM] private",
    "2024. 3. 19. 오후 9:0{n}, {who} : private",
    "오후 9:0{n}, {who} : private",
    "March 19, 2024 at 9:0{n} PM, {who} : private",
    "19/03/2024,21:0{n}:00,{who},+15550100,private",
    "{who} 2024-03-19 21:0{n}:00\nprivate\n",
    "2024-03-19 21:0{n}:00 {who}(10001)\nprivate\n",
    "{who} (2024-03-19 21:0{n}:00):private",
    "{who} 21:0{n}\nprivate\n",
    "{who}, 9:0{n} PM\nprivate\n",
    "{who}  [9:0{n} PM]\nprivate",
    "{who} — Today at 9:0{n} PM\nprivate",
    "[3/19 9:0{n} PM] {who}\nprivate\n",
    "{who}\n3/19 9:0{n} PM\nprivate\n",
    "(9:0{n}:00 PM) {who}: private",
    "21:0{n}:00 From {who} to Everyone:\n\tprivate",
    "{who}\nTuesday, 19 March 2024 at 21:0{n}\nprivate\n",
    "Date: 2024-03-19 21:0{n}:00 UTC\nFrom: {who}\nContent: private\n",
    "[00:0{n}.00]private",
    "{who}: private",
    "{who}:\nprivate\n",
    "{who}：private",
    '<div class="message"><b>{who}</b> private</div>',
]
TYPED = [
    "10:30 works for me",
    "see you at 10:30",
    "the meeting is on 3/19/2024 at 9:05 PM",
    "it moved to 19.03.2024 21:05",
    "11:00?",
    "note: bring cash",
    "ps: and a coat",
    "me: hungry",
    "<3",
    "John 3:16",
    "it costs 12.50",
    "we won 3:2 (again)",
]


@pytest.mark.parametrize("app", NAMED)
def test_a_known_export_is_refused_by_name(folder, app):
    assert app in folder.refusal(NAMED[app].replace("\n", "\r\n"), "chat.txt")


@pytest.mark.parametrize("shape", UNNAMED)
def test_any_other_export_is_refused_for_what_it_repeats(folder, shape):
    messages = (shape.format(n=n, who=("Ann Roe", "bo")[n % 2]) for n in range(4))
    assert "column" in (said := folder.refusal("\n".join(messages), "chat.txt")) or "JSON" in said


@pytest.mark.parametrize("lines", [TYPED, TYPED[:3], TYPED[2:4], TYPED[5:8], TYPED * 9, SENTENCES])
def test_typed_times_and_colons_do_not_make_an_export(folder, lines):
    assert folder.texts("\n".join(lines), "ann.txt") == lines


def test_a_file_that_only_looks_like_an_export_can_be_read_all_the_same(folder):
    lines = ["me: hi", "cat: no", "me: please", "cat: no"]
    assert "--message-a-line" in folder.refusal("\n".join(lines), "ann.txt")
    assert folder.texts("\n".join(lines), "ann.txt", message_a_line=True) == lines


def test_in_a_folder_an_unreadable_export_is_named_and_passed_over(folder):
    folder.write("ann.txt", "hello")
    folder.write("line.txt", NAMED["LINE"])
    assert folder.rows() == [("ann", None, "hello")]
    assert "files that look like a LINE chat: 1" in folder.summary


def test_whatsapp_with_signals_stamps_is_still_read(folder):
    assert folder.texts("[2024-05-17 08:00:00] A: hej\n", "_chat.txt") == ["hej"]
    assert "data.json" in folder.refusal("[2024-05-17 08:00:00] A: hej\n", "chat.md")
