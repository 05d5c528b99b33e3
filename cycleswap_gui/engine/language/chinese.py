"""Chinese: its words, its stop words and its negation. Exported code takes its rules from here."""

import re
from typing import Any

# The ranges of Chinese characters, to go between [ and ] in a pattern.
HAN = r"\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
CHINESE = re.compile(f"[{HAN}]+")

# Function words (a model-written list), simplified and then traditional. Negations matter, so they stay out.
CHINESE_STOP_WORDS = frozenset(
    """
    的 地 得 之 了 着 过 所 等 等等 吗 呢 吧 啊 呀 哦 嘛 啦 哈 哈哈 呵呵 的话 而已
    我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 们 自己 大家 本 此 该 其 其他 其它 其中 各 每 某
    这 那 这个 那个 这些 那些 这里 那里 这样 那样 这么 那么 这种 那种 这家 这次 这是 那是
    哪 哪里 谁 什么 怎么 怎样 为什么 如何 一 个 些 一个 一些 一下 一种 一点 有些 有点
    是 有 在 为 于 对 对于 关于 从 向 往 到 把 被 给 让 比 跟 和 与 及 以及 或 或者 以 由 按 通过
    而 而且 并 并且 但 但是 可是 不过 只是 然而 却 虽然 因为 由于 所以 因此 如果 要是 即使 然后 另外 还有 除了
    就 就是 也 也是 都 都是 还 还是 又 再 才 只 只有 只要 已 已经 曾 将 正在 一直 总是
    很 太 挺 真 真是 真的 非常 十分 比较 更 最 较 会 能 能够 可 可以 可能 要 应该 来 去 时 时候
    著 過 嗎 的話 我們 你們 他們 她們 它們 咱們 們 該 這 這個 那個 這些 這裡 那裡 這樣 那樣 這麼 那麼
    這種 那種 這家 這次 這是 哪裡 誰 什麼 怎麼 怎樣 為什麼 個 一個 一種 一點 有點 為 於 對 對於 關於 從 給 讓
    與 通過 並 並且 不過 卻 雖然 因為 由於 然後 還有 還 還是 已經 將 總是 比較 較 會 能夠 應該 來 時 時候
    """.split()
)

# A negation, and then only words that it reaches across: 不是很 (干净), 没有什么 (异味).
CHINESE_NEGATION = re.compile(
    "(?:(?<!不得)(?<!不能)不|[没沒无無未]|[并並绝絕]非)"
    "(?:[是有很太大算够夠上会會能再让讓令我人]|[怎那这這什][么麼]|特[别別]|非常|十分|任何|[觉覺]得)*$"
)
# What a dictionary may join to the front of a word of one character: 很近, 太差, 不太好.
CHINESE_DEGREES = "很太真挺超最较較更极極还還也都蛮蠻偏稍略好不没沒"

# Holds the converter to simplified characters, once a text has needed it.
_simplifier: list[Any] = []


def chinese_words(run: str) -> list[str]:
    """Cut Chinese characters into words, by jieba's dictionary. Each word stays as it was written."""
    import rjieba  # late, since most tables have no Chinese

    # The encoding GB2312 has two bytes for each simplified character, and none for a traditional one.
    if len(run.encode("gb2312", "ignore")) == 2 * len(run):
        return rjieba.cut(run)
    # The dictionary has simplified characters, so traditional ones are cut where their simple forms are.
    if not _simplifier:
        import opencc

        _simplifier.append(opencc.OpenCC("t2s"))
    simplified_words = rjieba.cut(_simplifier[0].convert(run))
    characters = iter(run)
    return ["".join(next(characters) for _ in word) for word in simplified_words]
