//! Faults in typed SQL.

use skipmap::protocol::{MistakeKind, Type, limits};

use super::{Text, code};

phrases! {
    use_suggestion(name) = "sql_errors.use_suggestion";
    column_names() = "sql_errors.column_names";
    cannot_skip(sql) = "sql_errors.cannot_skip";
}

impl Text {
    pub fn mistake(self, mistake: &MistakeKind) -> String {
        match mistake {
            MistakeKind::UnclosedQuote => {
                say!(self, "sql_errors.quote_comment_never_closed")
            }
            MistakeKind::Unexpected(token) => {
                let token = code(token);
                say!(self, "sql_errors.not_expected_box_takes", token)
            }
            MistakeKind::EndsEarly => say!(self, "sql_errors.something_missing_after"),
            MistakeKind::Expected(token) => {
                let token = code(token);
                say!(self, "sql_errors.token_missing", token)
            }
            MistakeKind::TooDeep => {
                say!(self, "sql_errors.nested_too_deeply_simplify")
            }
            MistakeKind::TooLong => {
                let limit = self.bytes(limits::TYPED_BYTES);
                say!(self, "sql_errors.text_over_shorten_lists", limit)
            }
            MistakeKind::PySpark => {
                let (example, explain) = (code("a > 1 AND b = 'x'"), code("df.explain()"));
                say!(self, "sql_errors.looks_like_pyspark_box", example, explain)
            }
            MistakeKind::Respell(spellings) => {
                match spellings.iter().map(|sql| code(sql)).collect::<Vec<_>>().as_slice() {
                    [first, second, ..] => say!(self, "sql_errors.could_mean_choose_one", first, second),
                    one => {
                        let sql = one.concat();
                        say!(self, "sql_errors.spark_sql_written", sql)
                    }
                }
            }
            MistakeKind::BadPeriod => {
                let (hours, days) = (code("168 HOURS"), code("7 DAYS"));
                say!(self, "sql_errors.write_period_no_mark", hours, days)
            }
            MistakeKind::NoColumn { name, suggestion } => match (code(name), suggestion.as_deref().map(code)) {
                (name, Some(suggestion)) => say!(self, "sql_errors.no_column_did_you", name, suggestion),
                (name, None) => say!(self, "sql_errors.no_column_if_text", name),
            },
            MistakeKind::UnquotedText { name, offers } => {
                let (name, quoted) = (code(name), code(offers.first().map_or("", String::as_str)));
                say!(self, "sql_errors.no_column_text_goes", name, quoted)
            }
            MistakeKind::NoFunction { name, suggestion } => {
                let (name, suggestion) = (code(name), code(suggestion));
                say!(self, "sql_errors.spark_no_function_did", name, suggestion)
            }
            MistakeKind::WrongArgumentCount { name, given, least, most } => {
                let name = code(name);
                let takes = match most {
                    Some(0) => say!(self, "sql_errors.no_argument"),
                    Some(1) if *least == 1 => say!(self, "sql_errors.1_argument"),
                    Some(most) if most == least => say!(self, "sql_errors.most_arguments", most),
                    Some(most) => say!(self, "sql_errors.least_most_arguments", least, most),
                    None => say!(self, "sql_errors.more_arguments", least),
                };
                format!("{} ", say!(self, "sql_errors.name_takes_takes_given", name, takes, given))
            }
            MistakeKind::NoType { name, suggestion } => match (code(name), suggestion.as_deref().map(code)) {
                (name, Some(suggestion)) => say!(self, "sql_errors.spark_no_type_did", name, suggestion),
                (name, None) => say!(self, "sql_errors.spark_no_type_use", name),
            },
            MistakeKind::PlanTruncated => {
                let (show, whole) = (code("show()"), code("show(truncate=False)"));
                say!(self, "sql_errors.cut_plan_short_print", show, whole)
            }
            MistakeKind::NotA { text, ty } => {
                let (text, hint) = (code(text), self.how_to_write(*ty));
                say!(self, "sql_errors.not_valid", text, ty, hint)
            }
            MistakeKind::BadNumber(number) => {
                let number = code(number);
                say!(self, "sql_errors.not_number_type_can", number)
            }
            MistakeKind::BadInterval => {
                let example = code("INTERVAL 7 DAYS");
                say!(self, "sql_errors.write_interval", example)
            }
            MistakeKind::BadEscape => say!(self, "sql_errors.like_escape_one_character"),
            MistakeKind::CannotCompare(left, right) => {
                let hint = self.how_to_write(*left);
                say!(self, "sql_errors.cannot_compared", left, right, hint)
            }
            MistakeKind::NotACondition(ty) => say!(self, "sql_errors.not_condition_compare_something", ty),
            MistakeKind::NoTableInQuery => {
                say!(self, "sql_errors.query_names_no_table")
            }
            MistakeKind::NoScanInPlan => say!(self, "sql_errors.plan_shows_no_file"),
            MistakeKind::NotALayout => say!(self, "sql_errors.layout_partitioned_instead_one"),
            MistakeKind::ClusteredAndPartitioned => say!(self, "sql_errors.clustered_table_cannot_partitioned"),
            MistakeKind::TooManyKeys => say!(self, "sql_errors.delta_clusters_most_four"),
            MistakeKind::AlreadyAKey(column) => {
                let column = code(column);
                say!(self, "sql_errors.partition_column_cannot_order", column)
            }
            MistakeKind::NotAKey => say!(self, "sql_errors.key_column_partition_can"),
            MistakeKind::CannotPartition(column) => {
                let column = code(column);
                say!(self, "sql_errors.type_cannot_kind_key", column)
            }
            MistakeKind::NeedsTime { column, ty } => {
                let column = code(column);
                say!(self, "sql_errors.no_such_unit_time", column, ty)
            }
        }
    }

    /// Empty, or a sentence with a space before it.
    fn how_to_write(self, ty: Type) -> String {
        let example = code(match ty {
            Type::Date => "'2026-12-25'",
            Type::Timestamp | Type::TimestampNtz => "'2026-12-25 13:00:00'",
            Type::Boolean => "true",
            Type::Binary => "X'0AFF'",
            _ if ty.is_integer() => "1234",
            _ if ty.is_number() => "1234.56",
            _ => return String::new(),
        });
        format!(" {}", say!(self, "sql_errors.write_like", example))
    }
}
