"""Scores a partitioned Parquet folder with plain Spark SQL: no UDF, and no dlc.

    spark-submit examples/spark/score.py INPUT_FOLDER OUTPUT_FOLDER

The input holds the columns of penguins.csv, partitioned by island. penguins.sql was
written by:

    dlc emit examples/penguins.rules --target sql --dialect spark --table penguins
"""

import sys
from pathlib import Path

from pyspark.sql import SparkSession


def score(spark: SparkSession, source: str, destination: str) -> None:
    query = Path(__file__).with_name("penguins.sql").read_text(encoding="utf-8")
    spark.read.parquet(source).createOrReplaceTempView("penguins")
    spark.sql(query).write.partitionBy("island").parquet(destination)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    score(SparkSession.builder.getOrCreate(), sys.argv[1], sys.argv[2])
