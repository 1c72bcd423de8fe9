"""Texts on which both engines' choice of emoji is tested. They are model-written and -labelled."""

BAD_NEWS = [
    *("the funeral is today", "my dad died", "he has cancer", "The funeral is on Friday"),
    *("He hit me again", "We lost the baby", "Our cat is dead", "I want to kill myself"),
    *("He has a gun", "Grandma passed last night", "we had to put the dog down", "She’s in a coma"),
    *("I dont want to live anymore", "mum is ill again", "he was in a car crash", "RIP grandpa"),
    *("I want to die lol", "my phone died and then my dad died", "it would have been her wake"),
    "My sister had a miscarriage.\nI will bring pizza",
    "My dad died on Monday. " + "We have been going through all of the old things. " * 12 + "Cake",
]
EVERYDAY = [
    *("I'm dying lol", "you killed it", "my phone died", "that cake is to die for", "I'm dead"),
    *("dying to see you", "that's sick", "hit me up", "I'll call you", "ill be there", "deadline"),
    *("my feet are killing me", "she passed her test", "I lost my keys", "omg im dying 😂"),
]
CALLED_FOR = {
    **{"I am on the plane": "✈️", "thumbs up": "👍", "I want a hot dog": "🌭", "tacos": "🌮"},
    **{"I love you ": "❤️", "lol ": "😂", "thank you! ": "🙏", "love you so much!!": "❤️"},
    **{"hahahaha ": "😂", "I don't know lol": "😂", "Happy birthday!": "🎂", "good night ": "😴"},
    **{"two puppies": "🐶", "some hot dogs": "🌭", "ice-cream ": "🍦", "a polar bear": "🐻‍❄️"},
    **{"can't wait for pizza": "🍕", "not pasta but pizza": "🍕", "never been so happy": "😊"},
    **{"I'm dying lol ": "😂", "Sorry about your dad's death. I love you ": "❤️"},
}
NEGATED = {
    **{"I'm not happy ": "😊", "I am not very happy about it. ": "😊", "I dont love you ": "❤️"},
    **{"that's not funny ": "😂", "no pizza ": "🍕", "I don’t want a hot dog": "🌭"},
    **{"I'm not sad ": "😢", "I hate coffee ": "☕"},
}
TEXTS = [*(f"{text} " for text in BAD_NEWS), *EVERYDAY, *CALLED_FOR, *NEGATED]
