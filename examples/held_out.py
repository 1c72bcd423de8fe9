"""Print every Nth of the benchmark's scored messages, as a JSON list: held_out.py N"""

import json
import sys

from fedkey_sim.benchmark import split_users
from fedkey_sim.logs import by_user, read_logs

if __name__ == "__main__":
    messages = [text for user in split_users(by_user(read_logs([]))).scored for text in user.words]
    json.dump(messages[:: int(sys.argv[1])], sys.stdout)
