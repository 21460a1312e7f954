"""What Spark's functions leave of a value. One that is not listed here keeps it."""

from __future__ import annotations

from teckel_graph.lineage.columns.dependence import AGGREGATED, COMPUTED, COUNTED, MASKED, SUMMARISED, Dependence

_NAMES = {
    MASKED: "md5 sha sha1 sha2 hash xxhash64 crc32",
    COUNTED: """count countdistinct count_distinct count_if approx_count_distinct approxcountdistinct regr_count
        grouping grouping_id""",
    SUMMARISED: """sum sumdistinct sum_distinct try_sum avg mean try_avg std stddev stddev_pop stddev_samp variance
        var_pop var_samp skewness kurtosis corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2
        regr_slope regr_sxx regr_sxy regr_syy""",
    # A median or a percentile may be the value of one row.
    AGGREGATED: """min max first last any_value collect_list collect_set array_agg listagg string_agg min_by max_by mode
        median percentile percentile_approx approx_percentile percentile_cont percentile_disc histogram_numeric
        any some every bool_and bool_or bit_and bit_or bit_xor""",
    COMPUTED: "lag lead nth_value rank dense_rank percent_rank cume_dist ntile",
}
EFFECTS: dict[str, Dependence] = {name: effect for effect, names in _NAMES.items() for name in names.split()}

# The columns that a generator makes when it has no alias. Each may make others: a map's are `key` and `value`.
GENERATED = {
    "explode": ("col",),
    "explode_outer": ("col",),
    "posexplode": ("pos", "col"),
    "posexplode_outer": ("pos", "col"),
    "inline": (),
    "inline_outer": (),
    "json_tuple": (),
    "stack": (),
}

# The hints whose parameters are columns.
PARTITIONING_HINTS = ("repartition", "repartition_by_range", "rebalance")
