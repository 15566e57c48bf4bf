"""Model-written text for two transformers, and model-written labels. This downloads weights."""

from typing import Any

import numpy as np
import torch
import transformers

from lt_sdk.proto.tensors import Array

CALIBRATION_TEXT = """The village lies at the end of a narrow valley, and for most of its history \
the only way in was a footpath along the river. A road was built in 1924, and with it came the \
first visitors, who wanted to see the waterfall and the ruins of the mill. Today about four \
hundred people live there. Most of them work in the city, an hour away by bus, and the school has \
been closed for years. The council hopes that a new railway station will bring young families back.

Bread needs only flour, water, salt and time. Mix the dough in the evening, cover the bowl, and \
leave it in a cool place until the morning. It should have doubled in size. Heat the oven as far \
as it will go, and bake the loaf for forty minutes, until it sounds hollow when you knock on it.

Shares fell sharply on Tuesday after the central bank said that it would keep interest rates high \
for the rest of the year. "We are not yet where we want to be," the governor told reporters. \
Analysts had expected a cut in September, and several of them now say that a recession is likely. \
The price of oil rose by two percent, while the dollar was little changed against the euro. The \
government will present its budget next month, and is under pressure to lower taxes."""

TEST_TEXT = """When the ship reached the island, the captain sent six men ashore to look for fresh \
water. They came back in the evening with nothing but a few birds, and said that the ground was \
dry as far as they could see. That night the wind turned to the north. By morning the anchor had \
begun to drag, and there was no choice but to put out to sea again. Nobody on board knew that a \
spring lay less than a mile from the beach where they had landed.

A computer stores every number as a row of ones and zeros. The more of them it uses, the more \
exact the number can be, but the more memory and energy it takes to work with. Engineers therefore \
spend a great deal of time deciding how much precision a task really needs. For many purposes the \
answer turns out to be surprisingly little.

The home side scored twice in the last ten minutes to win the match and move to the top of the \
league. Their coach, who took over in January, said after the game that he had never seen a team \
work so hard. The visitors have now lost five games in a row, and their captain will miss the rest \
of the season with an injury to his knee. Tickets for the final go on sale on Monday.

My grandmother kept bees for more than fifty years. She never wore gloves, and she talked to them \
as she worked, telling them the news of the family. When I asked her whether she was afraid of \
being stung, she laughed and said that they were far too busy to bother with an old woman. After \
she died, we found dozens of jars of honey in the cellar, each with the year written on its lid.

Doctors have long known that people who sleep badly are more likely to fall ill. A new study, \
which followed ten thousand adults for a decade, suggests that going to bed at the same time each \
night may matter even more than the number of hours. The authors warn that more research is \
needed, because those who keep regular hours also tend to eat better and to take more exercise. \
The results were published on Friday, and have already been questioned by other scientists."""

PRAISE = """a warm and funny film that stays with you . the cast is wonderful from start to finish .
i loved every minute of it . a clever story , told with real heart . it looks gorgeous .
one of the best thrillers of the year . the ending is both surprising and deeply moving .
a small film with big ideas , and it earns them . her performance alone is worth the ticket .
slow at first , but richly rewarding . the jokes land and the songs are a delight .
a confident debut from a director to watch . it treats its audience with respect .
far better than it has any right to be . the dialogue sparkles . children will adore it .
an honest and tender portrait of a family . i left the cinema smiling .
tense , stylish and never dull . a rare sequel that improves on the original .
the two leads have wonderful chemistry . it finds beauty in ordinary lives .
a thrilling ride with a generous spirit . you will want to see it twice ."""
BLAME = """a dull , lifeless mess . the actors look as bored as i was . nothing in it makes sense .
two hours that i will never get back . the jokes all fall flat .
it is too long and says too little . a waste of a talented cast . the effects look cheap .
the script is lazy and the ending is worse . i could not wait for it to be over .
loud , ugly and pointless . it mistakes confusion for depth . even children will be bored .
a sequel that nobody asked for . the characters are thin and hard to care about .
it starts well , then falls apart completely . the dialogue is painful to hear .
a tired copy of much better films . the director has no idea what he wants to say .
neither scary nor funny . the plot is full of holes . it drags from the first scene .
a cold and empty exercise in style . save your money and stay at home ."""


class Logits(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, attention_mask: Any) -> Any:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


def load_distilgpt2(window: int = 64) -> tuple[Any, dict[str, Array], dict[str, Array]]:
    """The model, windows of text to run, and windows of other text to calibrate on."""
    name = "distilbert/distilgpt2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, use_cache=False)

    def windows(text: str) -> dict[str, Array]:
        ids = np.array(tokenizer(text)["input_ids"])
        ids = ids[: len(ids) // window * window].reshape(-1, window)
        return {"input_ids": ids, "attention_mask": np.ones_like(ids)}

    return Logits(model).eval(), windows(TEST_TEXT), windows(CALIBRATION_TEXT)


def perplexity(logits: Array, ids: Array) -> float:
    scores, targets = torch.tensor(logits[:, :-1]), torch.tensor(ids[:, 1:])
    return float(torch.nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten()).exp())


def load_sst2() -> tuple[Any, dict[str, Array], Array, dict[str, Array]]:
    """The model, 36 reviews to run, their labels, and 12 others to calibrate on."""
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    sentences = [f"{each.strip()} ." for text in (BLAME, PRAISE) for each in text.split(".")[:-1]]
    data = transformers.AutoTokenizer.from_pretrained(name)(sentences, padding=True)
    numbers = np.arange(len(sentences))
    inputs, calibration = (
        {key: np.array(data[key])[chosen] for key in ("input_ids", "attention_mask")}
        for chosen in (numbers % 4 != 0, numbers % 4 == 0)
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    labels = (numbers >= BLAME.count(".")).astype(int)[numbers % 4 != 0]
    return Logits(model).eval(), inputs, labels, calibration
