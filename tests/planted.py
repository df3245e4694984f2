"""Text with a known answer: the word `t2r1` appears among words of topic 2 and of role 1."""

import random

TOPICS, ROLES = 6, 3


def planted_texts(count, seed=0):
    draw = random.Random(seed)
    for _ in range(count):
        topic, role = draw.randrange(TOPICS), draw.randrange(ROLES)
        text = [f"topic{topic}{draw.choice('abcd')}" for _ in range(3)]
        text += [f"role{role}{draw.choice('abcd')}" for _ in range(3)]
        text.append(f"t{topic}r{role}")
        draw.shuffle(text)
        yield text
