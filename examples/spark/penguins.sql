-- SQL for Spark (--dialect spark), written by dlc from the rule list "penguins".
-- The first rule that matches decides. Other engines need their own dialect.
SELECT * EXCEPT (dlc_flipper_length_mm, dlc_bill_depth_mm, dlc_bill_length_mm, dlc_sex, dlc__rule),
  CASE dlc__rule
    WHEN 1 THEN 'Gentoo'
    WHEN 2 THEN 'Chinstrap'
    WHEN 3 THEN 'Chinstrap'
    ELSE 'Adelie'
  END AS `prediction`,
  CASE dlc__rule
    WHEN 1 THEN 0.9841269841269841e0
    WHEN 2 THEN 0.9642857142857143e0
    WHEN 3 THEN 0.8823529411764706e0
    ELSE 0.9745222929936306e0
  END AS `probability`,
  dlc__rule AS `rule`
FROM (SELECT
  CASE
    -- Rule 1: "Gentoo", right for 123 of 123 training rows.
    WHEN dlc_flipper_length_mm > 200.5e0 AND dlc_bill_depth_mm <= 17.65e0
      THEN 1
    -- Rule 2: "Chinstrap", right for 53 of 53 training rows.
    WHEN dlc_bill_length_mm > 46.05e0
      THEN 2
    -- Rule 3: "Chinstrap", right for 14 of 14 training rows.
    WHEN dlc_bill_length_mm > 42.25e0 AND dlc_sex = 'female'
      THEN 3
    -- Rule 4: "Adelie", right for 152 of 154 training rows.
    ELSE 4
  END AS dlc__rule,
  *
FROM (SELECT
  CASE
    WHEN typeof(t.`flipper_length_mm`) LIKE 'string%' AND trim(CAST(t.`flipper_length_mm` AS STRING)) COLLATE UTF8_BINARY NOT IN ('', 'NA') AND trim(CAST(t.`flipper_length_mm` AS STRING)) NOT RLIKE '^([+-]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]+)?)\\z'
    THEN raise_error('input flipper_length_mm is not a number')
    ELSE nanvl(try_cast(t.`flipper_length_mm` AS DOUBLE), NULL)
  END AS dlc_flipper_length_mm,
  CASE
    WHEN typeof(t.`bill_depth_mm`) LIKE 'string%' AND trim(CAST(t.`bill_depth_mm` AS STRING)) COLLATE UTF8_BINARY NOT IN ('', 'NA') AND trim(CAST(t.`bill_depth_mm` AS STRING)) NOT RLIKE '^([+-]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]+)?)\\z'
    THEN raise_error('input bill_depth_mm is not a number')
    ELSE nanvl(try_cast(t.`bill_depth_mm` AS DOUBLE), NULL)
  END AS dlc_bill_depth_mm,
  CASE
    WHEN typeof(t.`bill_length_mm`) LIKE 'string%' AND trim(CAST(t.`bill_length_mm` AS STRING)) COLLATE UTF8_BINARY NOT IN ('', 'NA') AND trim(CAST(t.`bill_length_mm` AS STRING)) NOT RLIKE '^([+-]?([0-9]+([.][0-9]*)?|[.][0-9]+)([eE][+-]?[0-9]+)?)\\z'
    THEN raise_error('input bill_length_mm is not a number')
    ELSE nanvl(try_cast(t.`bill_length_mm` AS DOUBLE), NULL)
  END AS dlc_bill_length_mm,
  CAST(t.`sex` AS STRING) COLLATE UTF8_BINARY AS dlc_sex,
  *
FROM `penguins` AS t) AS t) AS fired
