"""Parts of exported Spark jobs. Each job gets the imports and definitions that it uses, and no others."""

import argparse
import json
from pathlib import Path

from pyspark.ml import Estimator, Pipeline, PipelineModel, classification, evaluation, feature, regression
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from cycleswap_gui.engine.language.chinese import HAN
from cycleswap_gui.engine.language.text import CHARACTER, PLAIN_FORMS, UNSPACED, WORD, placed_tokens
from cycleswap_gui.engine.language.vocabulary import fewest_for_keyword
from cycleswap_gui.engine.table import BLANK, SECONDS_PER_YEAR


def read_exported(spark, name):
    """Reads the exported rows on this computer and sends them to Spark, which may use another file system."""
    path = Path(__file__).absolute().with_name(name)
    if not path.is_file():
        raise SystemExit(f"Keep this job in one folder with {name}, or give it a table to read.")
    lines = [line.decode() for line in path.read_bytes().splitlines()]
    return spark.read.json(spark.sparkContext.parallelize(lines, len(lines) // 5000 + 1))


def read_table(spark, path):
    """A file, or a folder of files, on any file system that Spark reads."""
    endings = Path(path.lower()).suffixes
    if ".csv" in endings:
        return spark.read.csv(path, header=True, multiLine=True, escape='"')
    return spark.read.json(path) if any("json" in each for each in endings) else spark.read.parquet(path)


def renamed(table, columns, is_test):
    """The columns that the model needs, under short names."""
    if missing := [name for name in columns.values() if name not in table.columns]:
        raise SystemExit(f"The table lacks these columns: {missing}")
    names = columns | ({"is_test": is_test} if is_test in table.columns else {})
    quoted = {short: "`" + name.replace("`", "``") + "`" for short, name in names.items()}
    return table.select([F.col(name).alias(short) for short, name in quoted.items()])


def number(name, missing=None):
    """A column as numbers. A cell that is blank, or is not a number, becomes `missing`."""
    return F.coalesce(F.col(name).cast("double"), F.lit(missing).cast("double"))


def years(name):
    """A date as a number: the middle of 2020 is 2020.5."""
    return F.to_timestamp(name).cast("double") / SECONDS_PER_YEAR + 1970


def vector(name):
    """A column of vectors, from texts that have numbers with spaces between them."""
    return F.udf(lambda text: Vectors.dense([float(each) for each in text.split()]), VectorUDT())(name)


def category(name):
    """A column as text, in which blank cells are a category of their own."""
    return F.when(F.col(name).cast("string") != "", F.col(name).cast("string")).otherwise(BLANK)


def class_number(name, classes):
    """Each row's class as a number. `classes` has each name's number, which merged classes share."""
    numbers = F.create_map([F.lit(each) for label, n in classes.items() for each in (label, float(n))])
    return numbers[F.col(name).cast("string")]


def at_least(name, cut):
    """Two classes from a number: 1 if it is `cut` or more, and 0 if it is less."""
    return (number(name) >= cut).cast("double")


def plain_text(name):
    """A text in lower case, with plain punctuation. Curly quotes and wide letters would hide words."""
    forms = {chr(code): form for code, form in PLAIN_FORMS.items() if len(form) == 1} | {"İ": "i"}
    text = F.coalesce(F.col(name).cast("string"), F.lit(""))
    return F.lower(F.translate(text, "".join(forms), "".join(forms.values())))


def found(text, pattern):
    """For every match, what the pattern has between its first ( and )."""
    return F.regexp_extract_all(text, F.lit(pattern), 1)


def tokens(name):
    """Words of two letters or more. A script without spaces gives characters and their pairs."""
    pairs = f"(?=((?>{CHARACTER}){{2}})){CHARACTER}"
    return F.concat(found(name, f"({WORD}|{CHARACTER})"), found(name, pairs))


def cut_into_words(name):
    """Words of two letters or more, with Chinese cut into words. This runs in Python, on each worker."""
    words = F.udf(lambda text: [word for word, _ in placed_tokens(text)], "array<string>")
    return F.coalesce(words(name), F.array())


def character_runs(name, sizes):
    """The runs of characters in each word, counting the space before and after it."""
    padded = F.regexp_replace(name, r"(?U)^|\z|\s", " ")
    return F.concat(*(found(padded, f"(?=(.[^ ]{{{size - 2}}}.)).") for size in sizes))


def length(name):
    """The number of words between spaces. In a script without spaces, each character counts as one."""
    return F.size(found(name, rf"(?U)({CHARACTER}|(?<!\S)[^\s{UNSPACED}]++(?!\S))"))


def mentions(name, pattern):
    """1 if the text matches the pattern, and 0 if it does not."""
    return F.col(name).rlike(pattern).cast("double")


def split_at_random(table, seed, share):
    """Makes about this share of the rows test rows, at random."""
    return table.withColumn("is_test", F.rand(seed) < share)


def split_by_group(table, seed, share):
    """Makes about this share of the groups test rows. No group is on both sides."""
    group_hash = F.xxhash64(F.col("group").cast("string"), F.lit(seed))
    return table.withColumn("is_test", F.pmod(group_hash, F.lit(1000)) < 1000 * share)


def split_by_time(table, share):
    """Makes the latest rows test rows, so that the model learns from the past."""
    table = table.dropna(subset=["time"])
    (start,) = table.approxQuantile("time", [1 - share], 0.001)
    return table.withColumn("is_test", F.col("time") >= start)


def scaled(table, name, log=False, powers_of_ten=False):
    """Fills gaps with the training rows' median, notes where they were, and brings values near 1."""
    train, value = table.where(~F.col("is_test")), number(name)
    filled = number(name, train.agg(F.median(value)).first()[0])
    filled = F.log1p(filled) if log else filled
    tens = F.pow(F.lit(10.0), F.floor(F.log10(F.max(F.abs(filled)))))
    mean, size = train.agg(F.mean(filled), tens if powers_of_ten else F.stddev_pop(filled)).first()
    table = table.withColumn(f"{name}_missing", value.isNull().cast("double"))
    return table.withColumn(name, (filled - mean) / (size or 1))


def balanced(train):
    """Adds a column "weight", with which a rare class weighs as much as a common one."""
    sizes = train.groupBy("label").count()
    weight = train.count() / sizes.count() / F.col("count")
    return train.join(sizes.select("label", weight.alias("weight")), "label")


def with_pairs(inputCol, outputCol, cut=False):
    """Adds the pairs of neighbouring words. Characters have their pairs already."""
    characters = f"[{UNSPACED}&&[^{HAN}]]" if cut else f"[{UNSPACED}]"
    spaced = f"filter({outputCol}_pairs, pair -> pair NOT RLIKE r'{characters}')"
    statement = f"SELECT *, concat({inputCol}, {spaced}) AS {outputCol} FROM __THIS__"
    pairs = feature.NGram(inputCol=inputCol, outputCol=f"{outputCol}_pairs", n=2)
    return PipelineModel([pairs, feature.SQLTransformer(statement=statement)])


class SmoothIDF(feature.IDF):
    """scikit-learn's IDF, which is Spark's plus 1."""

    def _fit(self, table):
        """Returns the stage that multiplies each word's count by its weight."""
        weights = super()._fit(table).idf.toArray() + 1
        return feature.ElementwiseProduct(
            scalingVec=weights, inputCol=self.getInputCol(), outputCol=self.getOutputCol()
        )


class PickedKeywords(Estimator):
    """Flags for the words that best explain the errors that the other columns leave, in the training rows.

    `tokens` is the column of words, `made` the new column, and `classes` is 0 for a number target.
    """

    def __init__(self, tokens, made, count, others, classes):
        super().__init__()
        self.tokens, self.made, self.count, self.others, self.classes = tokens, made, count, others, classes

    def _fit(self, table):
        """Keeps the `count` words that correlate most with the residuals, for any one class."""
        rows, strength = table.count(), {}
        for target in [F.col("label") == each for each in range(self.classes)] or [F.col("label")]:
            residuals = table.withColumn("y", target.cast("double"))
            if self.others:
                residuals = feature.VectorAssembler(inputCols=self.others, outputCol="x").transform(residuals)
                linear = regression.LinearRegression(featuresCol="x", labelCol="y", regParam=1e-9)
                residuals = (
                    linear.fit(residuals)
                    .transform(residuals)
                    .withColumn("y", F.col("y") - F.col("prediction"))
                )
            mean, spread = residuals.agg(F.mean("y"), F.stddev_pop("y")).first()
            words = residuals.select(F.explode(F.array_distinct(self.tokens)).alias("word"), "y")
            words = words.groupBy("word").agg(F.count("*").alias("n"), F.sum(F.col("y") - mean))
            for word, n, total in words.where(F.col("n") >= fewest_for_keyword(rows)).collect():
                correlation = abs(total) / ((n * (rows - n)) ** 0.5 * spread or float("inf"))
                strength[word] = max(strength.get(word, 0), round(correlation, 12))
        picked = sorted(strength, key=lambda word: (-strength[word], word))[: self.count]
        return feature.CountVectorizerModel.from_vocabulary(picked, self.tokens, self.made, binary=True)


class Spared(Estimator):
    """Scales the other columns so that alpha acts only on the text's columns.

    A column that is √alpha times as large gets a penalty of 1.
    """

    def __init__(self, alpha):
        super().__init__()
        self.alpha = alpha

    def _fit(self, table):
        """Returns the stage that multiplies each of the other columns by √alpha."""
        weights = [self.alpha**0.5] * table.select("others").first()[0].size
        return feature.ElementwiseProduct(scalingVec=weights, inputCol="others", outputCol="spared")


def between(value, low, high):
    """Limits a value to the range from `low` to `high`. None is no limit."""
    return F.greatest(F.least(value, F.lit(high).cast("double")), F.lit(low).cast("double"))


def scaled_target(name, log=False, shift=0, low=None, high=None, **_):
    """The target on the scale that the model learns."""
    value = between(F.col(name), low, high)
    return F.log(value + shift) if log else value


def number_scores(tested, log=False, shift=0, low=None, high=None, factor=1, floor=None, ceiling=None):
    """RMSE, MAE and R², after the predictions are converted back to the target's own unit."""
    value = F.col("prediction")
    if log:
        value = factor * between(F.exp(value), low + shift, high + shift) - shift
    tested = tested.withColumn("prediction", between(value, floor, ceiling))
    evaluator = evaluation.RegressionEvaluator(labelCol="target")
    return {name: evaluator.setMetricName(name).evaluate(tested) for name in ("rmse", "mae", "r2")}


def area_under_curve(tested, label):
    """AUC for one class against the rest."""
    score_column = "probability" if "probability" in tested.columns else "rawPrediction"
    if label >= len(tested.first()[score_column]):  # no training row had this class
        return 0.5
    # Spark's evaluator reads the second of two values. The first can be any other class's.
    two = feature.VectorSlicer(inputCol=score_column, outputCol="two", indices=[int(label == 0), label])
    tested = two.transform(tested).withColumn("label", (F.col("label") == label).cast("double"))
    return evaluation.BinaryClassificationEvaluator(rawPredictionCol="two", numBins=0).evaluate(tested)


def moved_decision(tested, weights):
    """Predicts the class whose probability times its weight is the largest, which gives a better F1."""
    weighted = F.zip_with(vector_to_array("probability"), F.lit(weights), lambda p, weight: p * weight)
    chosen = F.array_position(weighted, F.array_max(weighted)) - 1
    return tested.withColumn("prediction", chosen.cast("double"))


def class_scores(tested, classes):
    """Accuracy, F1 and AUC. With over two classes, F1 and AUC are means of each class against the rest."""
    evaluator = evaluation.MulticlassClassificationEvaluator()
    scores = {"accuracy": evaluator.setMetricName("accuracy").evaluate(tested)}
    evaluator.setMetricName("fMeasureByLabel")
    present = [row.label for row in tested.select("label").distinct().collect()]
    # Of two classes, only class 1 is scored.
    scored_labels = [label for label in present if label == 1 or classes > 2]
    # The mean F1 also counts a class that is predicted but in no test row, as 0.
    class_count = tested.select("label").union(tested.select("prediction")).distinct().count()
    f1 = sum(evaluator.setMetricLabel(label).evaluate(tested) for label in scored_labels)
    scores["f1"] = f1 / class_count if classes > 2 else f1
    if len(present) > 1:
        areas = [area_under_curve(tested, int(label)) for label in scored_labels]
        scores["auc"] = sum(areas) / len(areas)
    return scores


def run(about, exported, columns, is_test, prepare, split, scale, learn, score):
    """Reads the table, runs the steps in order, and prints the scores."""
    parser = argparse.ArgumentParser()
    parser.add_argument("table", nargs="?")
    parser.add_argument("--own-split", action="store_true")
    options = parser.parse_args()
    spark = SparkSession.builder.appName("CycleSwap").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.conf.set("spark.sql.caseSensitive", "true")
    spark.conf.set("spark.sql.ansi.enabled", "false")  # a cell that is not a number counts as missing
    spark.conf.set("spark.sql.session.timeZone", "UTC")

    table = read_table(spark, options.table) if options.table else read_exported(spark, exported)
    table = prepare(renamed(table, columns, is_test)).dropna(subset=["target"])
    if options.own_split or "is_test" not in table.columns:
        table = split(table)
    table = scale(table.withColumn("is_test", F.col("is_test").cast("boolean")).cache())
    train, test = table.where(~F.col("is_test")), table.where("is_test")
    if train.isEmpty() or test.isEmpty():
        raise SystemExit("The split leaves no training rows or no test rows. Use a larger table.")
    print(f"Learning from {train.count():,} rows")
    tested = learn(train).transform(test).cache()
    print(json.dumps({**about, "test_rows": tested.count(), **score(tested)}))
    spark.stop()
