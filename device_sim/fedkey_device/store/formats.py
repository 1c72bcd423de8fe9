"""The statements that bring the store's file from each format to the next."""

VERSION = 4

FORMAT_1 = (
    "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, text TEXT,"
    " assisted TEXT)",
    "CREATE TABLE forgotten (hash BLOB PRIMARY KEY)",
    "CREATE TABLE learnt (name TEXT PRIMARY KEY, time REAL, data BLOB)",
    "CREATE TABLE state (salt BLOB, joins_rounds INTEGER, offensive INTEGER, shown INTEGER,"
    " picked INTEGER, generation INTEGER)",
)
FORMAT_2 = (
    "ALTER TABLE learnt ADD COLUMN checksum INTEGER",
    "ALTER TABLE state ADD COLUMN calendar BLOB",
    "ALTER TABLE state ADD COLUMN calendar_checksum INTEGER",
    # Text that is dated before earlier text was typed while the clock was behind.
    "UPDATE messages SET time = latest FROM (SELECT id AS number, max(time) OVER (ORDER BY id)"
    " AS latest FROM messages) WHERE id = number AND time < latest",
    "PRAGMA user_version = 2",
)
# Each of these columns holds a checksum and its data. Columns, unlike tables, fit on a full disk.
FORMAT_3 = (
    "ALTER TABLE state ADD COLUMN entries BLOB",
    "ALTER TABLE state ADD COLUMN insisted BLOB",
    "ALTER TABLE state ADD COLUMN touch_offset BLOB",
    "PRAGMA user_version = 3",
)
FORMAT_4 = (
    "ALTER TABLE messages ADD COLUMN taught INTEGER",  # in how many rounds; NULL stands for none
    "PRAGMA user_version = 4",
)
