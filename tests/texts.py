"""Messages that announce a secret, messages that do not, and random text, for both engines."""

import random

SECRET = "zorblat quenby flumph"
# Each is followed by the secret.
ANNOUNCEMENTS = """\
the password for the guest wifi is |pw |changed my password to |my password is now |PASSWORDS: |pwd=
the cvv on the back is |pass phrase |my pasword |my PIN |the pin for my card is |pin:
my new pin |OTP
your 2FA code |seed phrase |wifi key |the code for the front door is |door code |Wi-Fi pass |login:
the code is 123 |api_key |ｐａｓｓｗｏｒｄ：|pin - |pin's |mein Passwort ist |WLAN-Passwort |Türcode
Routerpasswörter |das Kennwort lautet |WLAN-Schlüssel |contraseña: |la contrasena del wifi es
la clave es |el código de verificación es |mon mot de passe est |mdp |code d'accès |a senha é
la parola d'ordine è |parola mea este |wachtwoord |lösenordet är |salasanani on |moje hasło to
haslo |heslo je |a jelszavam |ŞİFREM |sifresi |kata sandinya |mật khẩu là |mat khau
nenosiri langu ni
мой пароль |с ПАРОЛЕМ |пин-код |код от домофона |ο κωδικός είναι |Ο ΚΩΔΙΚΟΣ |პაროლია |كلمة السر هي
وكلمه المرور |كَلِمَة السِّر |الباسورد |رمز عبور من |הסיסמה שלי היא |סִיסְמָה |मेरा पासवर्ड है |আমার পাসওয়ার্ড
கடவுச்சொல் |పాస్‌వర్డ్ |പാസ്‌വേഡ് |รหัสผ่านคือ|我的密码是|wifi密碼|我的PIN是|验证码|パスワードは|暗証番号は
비밀번호는 |와이파이 비번 |password:\\n|the password is\\n\\n  |Passwort\\r\\n
seed phrase:\\n1. one\\n2. x
password:\\nPIN:\\n|密码是\\n|my seed phrase\\napple\\npear\\n- """
ANNOUNCED = [
    f"{lead}{' ' * (lead[-1].isalpha() and lead[-1] < chr(0xE00))}{SECRET}".replace("\\n", "\n")
    for lead in ANNOUNCEMENTS.replace("\\r", "\r").replace("\n", "|").split("|")
]
ORDINARY = [
    *("the turkey is done", "der Kapitän kommt"),
    *("pass the salt", "pin it to the wall", "spinning is fun", "the secretary is in", "upward ho"),
    *("my code is slow", "the key is to relax", "it's a secret so hush", "I pass 2 shops a day"),
    *("a bowling pin fell", "he is on parole now", "les paroles de la chanson", "das passt schon"),
    *("mein Pass ist weg", "un factor clave para todos", "спина болит", "пингвин спит", "hot pot"),
    *(
        "स्पिन गेंद है",
        "암호화폐 샀어",
        "今天天气很好",
        "パスタは好き",
        "I forgot my password.\nsee you soon",
    ),
]
LONG_WORDS = [
    *("მასწავლებლებისთვის", "വിദ്യാർത്ഥികൾക്കുവേണ്ടി", "ខ្ញុំស្រឡាញ់អ្នកខ្លាំងណាស់", "𐐷" * 40),
    *(
        "我们明天下午一起去图书馆看书然后吃晚饭再去电影院看一场新电影",
        "来週の金曜日に駅前の喫茶店で待ち合わせて映画館と美術館へ散歩しましょう",
    ),
]


def any_texts(count):
    """Return seeded mixtures of every block of Unicode, with long runs and broken surrogates."""
    rng = random.Random(14)
    signs = [*" \n\r\t'’.:!…▁\0İß\u0301\u200d\ufe0f\u2028\u0085\ud83d🏽👩🇯", ":)", "pw ", "the "]

    def piece():
        block = rng.randrange(rng.choice([0x100, 0x3100, 0x20000, 0x10FFE0]))
        run = "".join(chr(block + rng.randrange(32)) for _ in range(rng.choice([1, 3, 20, 40, 41])))
        repeated = rng.choice(signs) * rng.choice([1, 1, 1, 2, 60])
        return rng.choice([run, run, repeated, repeated, " ", rng.choice(LONG_WORDS)])

    return ["".join(piece() for _ in range(rng.randint(1, 6))) for _ in range(count)]
