-- SQL for SQLite (--dialect sqlite), written by dlc from the rule list "penguins".
-- The first rule that matches decides. Other engines need their own dialect.
SELECT t.*,
  CASE fired.value
    WHEN 1 THEN 'Gentoo'
    WHEN 2 THEN 'Chinstrap'
    WHEN 3 THEN 'Chinstrap'
    ELSE 'Adelie'
  END AS `prediction`,
  CASE fired.value
    WHEN 1 THEN 9.8412698412698407e-01
    WHEN 2 THEN 9.6428571428571430e-01
    WHEN 3 THEN 8.8235294117647056e-01
    ELSE 9.7452229299363058e-01
  END AS `probability`,
  fired.value AS `rule`
FROM `penguins` AS t,
-- json_each makes SQLite find the rule once for a row.
json_each((SELECT CASE
  -- Rule 1: "Gentoo", right for 123 of 123 training rows.
  WHEN dlc_in.`flipper_length_mm` > 200.5 AND dlc_in.`bill_depth_mm` <= 17.65
    THEN 1
  -- Rule 2: "Chinstrap", right for 53 of 53 training rows.
  WHEN dlc_in.`bill_length_mm` > 46.05
    THEN 2
  -- Rule 3: "Chinstrap", right for 14 of 14 training rows.
  WHEN dlc_in.`bill_length_mm` > 42.25 AND dlc_in.`sex` = 'female'
    THEN 3
  -- Rule 4: "Adelie", right for 152 of 154 training rows.
  ELSE 4
END
FROM (SELECT
  CASE
    WHEN t.`flipper_length_mm` >= '' AND trim(CAST(t.`flipper_length_mm` AS TEXT)) COLLATE BINARY NOT IN ('', 'NA') AND (CAST(t.`flipper_length_mm` AS NUMERIC) <> t.`flipper_length_mm` OR trim(CAST(t.`flipper_length_mm` AS TEXT)) GLOB '*[^0-9.eE+-]*')
    THEN json_extract('{}', 'input flipper_length_mm is not a number' || substr(t.`flipper_length_mm`, 1, 0))
    ELSE CASE WHEN NOT (t.`flipper_length_mm` >= '') OR trim(CAST(t.`flipper_length_mm` AS TEXT)) COLLATE BINARY NOT IN ('', 'NA') THEN CAST(t.`flipper_length_mm` AS REAL) END
  END AS `flipper_length_mm`,
  CASE
    WHEN t.`bill_depth_mm` >= '' AND trim(CAST(t.`bill_depth_mm` AS TEXT)) COLLATE BINARY NOT IN ('', 'NA') AND (CAST(t.`bill_depth_mm` AS NUMERIC) <> t.`bill_depth_mm` OR trim(CAST(t.`bill_depth_mm` AS TEXT)) GLOB '*[^0-9.eE+-]*')
    THEN json_extract('{}', 'input bill_depth_mm is not a number' || substr(t.`bill_depth_mm`, 1, 0))
    ELSE CASE WHEN NOT (t.`bill_depth_mm` >= '') OR trim(CAST(t.`bill_depth_mm` AS TEXT)) COLLATE BINARY NOT IN ('', 'NA') THEN CAST(t.`bill_depth_mm` AS REAL) END
  END AS `bill_depth_mm`,
  CASE
    WHEN t.`bill_length_mm` >= '' AND trim(CAST(t.`bill_length_mm` AS TEXT)) COLLATE BINARY NOT IN ('', 'NA') AND (CAST(t.`bill_length_mm` AS NUMERIC) <> t.`bill_length_mm` OR trim(CAST(t.`bill_length_mm` AS TEXT)) GLOB '*[^0-9.eE+-]*')
    THEN json_extract('{}', 'input bill_length_mm is not a number' || substr(t.`bill_length_mm`, 1, 0))
    ELSE CASE WHEN NOT (t.`bill_length_mm` >= '') OR trim(CAST(t.`bill_length_mm` AS TEXT)) COLLATE BINARY NOT IN ('', 'NA') THEN CAST(t.`bill_length_mm` AS REAL) END
  END AS `bill_length_mm`,
  CAST(t.`sex` AS TEXT) COLLATE BINARY AS `sex`
) AS dlc_in)) AS fired
