//! The kinds of function that Spark's planner treats differently.

use crate::model::is_among;

const AGGREGATES: &str = "any any_value approx_count_distinct approx_percentile approx_top_k array_agg avg bit_and bit_or \
    bit_xor bitmap_and_agg bitmap_construct_agg bitmap_or_agg bool_and bool_or collect_list collect_set corr count \
    count_big count_if count_min_sketch covar_pop covar_samp every first first_value grouping grouping_id \
    histogram_numeric hll_sketch_agg hll_union_agg kurtosis last last_value listagg max max_by mean median min min_by \
    mode percentile percentile_approx percentile_cont percentile_disc regr_avgx regr_avgy regr_count regr_intercept \
    regr_r2 regr_slope regr_sxx regr_sxy regr_syy schema_of_variant_agg skewness some std stddev stddev_pop stddev_samp \
    string_agg sum theta_intersection_agg theta_sketch_agg theta_union_agg try_avg try_sum var_pop var_samp variance";

const GENERATORS: &str = "explode explode_outer posexplode posexplode_outer inline inline_outer stack json_tuple";

const NONDETERMINISTIC: &str = "rand randn random randstr uniform uuid shuffle monotonically_increasing_id \
    spark_partition_id input_file_name input_file_block_start input_file_block_length";

/// The call around a column of a table that is not open, whose type is not known.
pub const UNKNOWN_COLUMN: &str = "unknown column";

const NULL_INTOLERANT: &str = "+ - * / % = < <= > >= & | ^ [] div mod pmod cast like rlike regexp regexp_like \
    regexp_replace regexp_extract abs negative ceil floor sqrt exp ln log10 pow power sign year quarter month day \
    dayofmonth dayofweek dayofyear weekday weekofyear hour minute second date to_date date_add dateadd date_sub datediff \
    date_diff add_months last_day make_date date_format from_unixtime from_utc_timestamp to_utc_timestamp months_between \
    upper ucase lower lcase initcap length len char_length character_length substring substr left lpad rpad replace \
    reverse translate instr split startswith endswith contains md5 sha1 sha2 array_contains element_at";

pub fn is_aggregate(name: &str) -> bool {
    is_among(AGGREGATES, name)
}

/// Whether the first of three arguments is a bare unit, as in `dateadd(DAY, 1, ts)`.
pub fn may_take_a_unit(name: &str) -> bool {
    is_among("timestampadd timestampdiff timediff dateadd date_add datediff date_diff", name)
}

pub fn is_generator(name: &str) -> bool {
    is_among(GENERATORS, name)
}

pub fn is_nondeterministic(name: &str) -> bool {
    is_among(NONDETERMINISTIC, name)
}

/// Whether Spark knows that a NULL operand makes this function or operator NULL. It does not know that of `trim`.
pub fn is_null_intolerant(name: &str) -> bool {
    name == UNKNOWN_COLUMN || is_among(NULL_INTOLERANT, name)
}
