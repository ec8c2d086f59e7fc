"""Stand-ins for real data, which only show the notebooks' steps.

A language model wrote the words and templates, and the labels follow from the templates. The texts are far
more regular than real ones, so a score on them says nothing about a method.
"""

import csv
import json
from itertools import permutations
from pathlib import Path
from random import Random

_CHINESE_TOPICS = {  # templates: the words that fill each {}
    ("他每天下午都去练习{}和{}。", "这场{}比赛的冠军也是{}运动员。", "教练说{}和{}都需要训练。"): (
        "足球 篮球 排球 网球 乒乓球 羽毛球 游泳 体操"
    ),
    ("她在音乐会上演奏了{}和{}。", "这首乐曲由{}开始，用{}伴奏。", "乐队需要{}，也需要{}的声音。"): (
        "钢琴 吉他 小提琴 大提琴 二胡 琵琶 笛子 古筝"
    ),
    ("我们晚饭吃了{}和{}。", "这家餐厅的{}比{}更好吃。", "妈妈在厨房做{}，还有{}。"): (
        "米饭 面条 饺子 馒头 豆腐 鸡蛋 牛肉 蔬菜"
    ),
    ("森林里生活着{}和{}。", "孩子在动物园看到了{}和{}。", "野生的{}和{}都是哺乳动物。"): (
        "老虎 狮子 熊猫 大象 猴子 狐狸 兔子 松鼠"
    ),
    ("工程师正在开发新的{}和{}。", "这家公司的{}技术依赖{}。", "用户升级了{}，又安装了{}。"): (
        "电脑 手机 软件 硬件 网络 芯片 数据库 程序"
    ),
}
_CHINESE_PLACES = (  # a country, its capital, and what is said of both
    "中国 北京 长城 汉语",
    "日本 东京 樱花 日语",
    "法国 巴黎 香水 法语",
    "英国 伦敦 红茶 英语",
    "德国 柏林 啤酒 德语",
    "俄罗斯 莫斯科 芭蕾 俄语",
)
_CHINESE_PLACE_TEMPLATES = (
    "{0}是一个国家，以{2}闻名。",
    "{1}是一座城市，以{2}闻名。",
    "{0}的国民说{3}。",
    "{1}的市民说{3}。",
    "{0}的首都是{1}。",
)

_ASKINGS = (  # the wordings of one question
    ("How do I learn {}?", "What is the best way to learn {}?", "How can a beginner study {}?"),
    ("Is {} hard to learn?", "How difficult is {}?", "Is {} difficult for a beginner?"),
    ("Which books teach {} well?", "What is the best book on {}?", "What should I read about {}?"),
    ("Can I earn money with {}?", "Does {} lead to a job?", "How do I make a living from {}?"),
    ("Who invented {}?", "Where did {} come from?", "What is the origin of {}?"),
    ("Why do people like {}?", "What makes {} so popular?", "Why is {} popular?"),
)
_OPENERS = (
    "",
    "Hello. ",
    "Hi. ",
    "Help! ",
    "Question: ",
    "Curious: ",
    "So... ",
    "Honestly: ",
    "Sorry: ",
    "Well: ",
)
_SUBJECTS = (
    "chess poker tennis golf judo yoga ballet tango piano guitar violin opera algebra calculus statistics "
    "physics chemistry biology geology astronomy economics accounting law philosophy python java sql latin "
    "french german pottery knitting baking gardening carpentry photography painting sailing surfing skiing"
)

_CATEGORIES = {
    "football": "goal striker keeper penalty league match coach team fans season",
    "tennis": "serve racket volley court set match coach champion fans season",
    "markets": "shares index traders rally dividend investors profit prices economy forecast",
    "banking": "loan deposit mortgage interest lender investors profit credit economy forecast",
    "space": "orbit rocket planet telescope launch scientists study laboratory discovery data",
    "medicine": "patient vaccine doctor hospital virus scientists study laboratory discovery trial",
}
_NEWS = (
    "The {} was in the news after a report on the {}.",
    "Few had expected the {} to matter more than the {}.",
    "On Monday there was talk of the {} and the {}.",
    "Questions about the {} remain, and about the {} too.",
)

_RELATIONS = {
    "capitals": "paris france, rome italy, berlin germany, london england, moscow russia, tokyo japan, "
    "athens greece, madrid spain, cairo egypt, vienna austria",
    "family": "man woman, king queen, boy girl, father mother, son daughter, brother sister, husband wife",
    "gram-plurals": "car cars, city cities, child children, year years, bird birds, book books, eye eyes",
    "gram-comparatives": "good better, large larger, small smaller, high higher, old older, long longer",
}


def _write(path: Path, lines: list[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def chinese_text(path: Path, sentences: int = 20_000) -> Path:
    """Unsegmented sentences on five topics, and on countries and their capitals."""
    random, lines = Random(1), []
    for _ in range(sentences):
        if random.random() < 0.3:
            template, words = random.choice(_CHINESE_PLACE_TEMPLATES), random.choice(_CHINESE_PLACES).split()
        else:
            templates, topic = random.choice(list(_CHINESE_TOPICS.items()))
            template, words = random.choice(templates), random.sample(topic.split(), 2)
        lines.append(template.format(*words))
    return _write(path, lines)


def question_pairs(path: Path, count: int = 2000) -> Path:
    """A CSV. A duplicate asks the same in other words; the rest change the question or its subject."""
    random, rows = Random(1), [("question1", "question2", "is_duplicate")]
    for _ in range(count):
        (asking, other_asking), (subject, other) = (
            random.sample(_ASKINGS, 2),
            random.sample(_SUBJECTS.split(), 2),
        )
        first, reworded = random.sample(asking, 2)
        seconds = (
            reworded.format(subject),
            random.choice(asking).format(other),
            random.choice(other_asking).format(subject),
        )
        (second,) = random.choices(seconds, weights=(4, 3, 3))
        # Openers make most questions distinct. Pairs that share a question could not be split apart.
        one, two = random.choices(_OPENERS, k=2)
        rows.append((one + first.format(subject), two + second, "1" if second == seconds[0] else "0"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def articles(path: Path, count: int = 600) -> Path:
    """JSON Lines. The categories come in three related pairs, and a fifth of the articles have two."""
    random, lines = Random(1), []
    strays = " ".join(_CATEGORIES.values()).split()
    for _ in range(count):
        names = random.sample(list(_CATEGORIES), 2 if random.random() < 0.2 else 1)
        own = " ".join(_CATEGORIES[name] for name in names).split()
        pools = (strays if random.random() < 0.15 else own for _ in range(6))
        text = " ".join(random.choice(_NEWS).format(*random.sample(pool, 2)) for pool in pools)
        lines.append(json.dumps({"text": text, "categories": names}))
    return _write(path, lines)


def analogies(path: Path) -> Path:
    """About 200 English analogy questions."""
    lines = []
    for section, pairs in _RELATIONS.items():
        lines += [f": {section}", *map(" ".join, permutations(pairs.split(", "), 2))]
    return _write(path, lines)
