//! What went wrong, and what to do next.

use skipmap::protocol::{FileFault, LogFault, Notice, Problem, limits};

use super::{Noun, Text, code};

impl Text {
    pub fn problem(self, problem: &Problem) -> String {
        match problem {
            Problem::Cancelled => say!(self, "errors.cancelled"),
            Problem::Crashed => say!(self, "errors.engine_stopped_perhaps_lack"),
            Problem::Restarted => say!(self, "errors.engine_stopped_was_started"),
            Problem::NothingOpen => {
                say!(self, "errors.nothing_open_drop_table")
            }
            Problem::NoTableFound => say!(self, "errors.no_parquet_file_delta"),
            Problem::TooManyFiles => {
                let limit = self.count(limits::FILES, Noun::File);
                say!(self, "errors.over_limit_open_one", limit)
            }
            Problem::NoTableChosen => self.no_table_chosen(),
            Problem::TableClosed => self.table_closed(),
            Problem::NoSuchTable { name, known } => self.no_such_table(name, known),
            Problem::OtherFormat(format) => say!(self, "errors.apache_table_whose_metadata", format),
            Problem::File { path, fault } => self.file_fault(path, fault),
            Problem::Log(fault) => self.log_fault(fault),
            Problem::NotDelta => say!(self, "errors.only_delta_table_versions"),
            Problem::Vacuum(fault) => self.vacuum_fault(fault),
            Problem::Mistake(mistake) => self.mistake(&mistake.kind),
            Problem::UnknownZone(zone) => {
                let zone = code(zone);
                say!(self, "errors.no_time_zone_use", zone)
            }
            Problem::NeedsDataFiles { missing, total } => {
                let files = self.share(*missing, *total, Noun::File);
                say!(self, "errors.needs_rows_data_missing", files)
            }
            Problem::LayoutNeedsRows => say!(self, "errors.log_cannot_tell_rows"),
            Problem::NotSampled(column) => self.not_sampled(column),
            Problem::NewerExport(format) => say!(self, "errors.archive_format_newer_skipmap", format),
            Problem::CannotCompute(sql) => {
                let sql = code(sql);
                say!(self, "errors.skipmap_cannot_compute_rows", sql)
            }
            Problem::Link(fault) => self.link_fault(*fault),
            Problem::CannotSave(cause) => {
                let cause = code(cause);
                say!(self, "errors.browser_would_not_save", cause)
            }
            Problem::SampleFull => self.sample_full(),
            Problem::BadArgument(argument) => say!(self, "errors.invalid_unsupported_argument", argument),
        }
    }

    pub fn file_fault(self, path: &str, fault: &FileFault) -> String {
        let path = code(path);
        match fault {
            FileFault::Absent => say!(self, "errors.missing_drop_tables_whole", path),
            FileFault::Unreadable => say!(self, "errors.browser_cannot_read_may", path),
            FileFault::Empty => say!(self, "errors.empty_download_again", path),
            FileFault::Truncated => say!(self, "errors.cut_short_unfinished_download", path),
            FileFault::Encrypted => say!(self, "errors.encrypted_footer_open_decrypted", path),
            FileFault::LfsPointer => say!(self, "errors.git_lfs_pointer_not", path),
            FileFault::Zip => {
                say!(self, "errors.zip_archive_drop_itself", path)
            }
            FileFault::ZipMethod => say!(self, "errors.password_compression_other_deflate", path),
            FileFault::ZipExpansion => say!(self, "errors.would_expand_more_tab", path),
            FileFault::PageTooLarge => {
                let limit = self.bytes(limits::PAGE_BYTES);
                say!(self, "errors.claims_page_over_if", path, limit)
            }
            FileFault::CommitTooLarge => {
                let limit = self.bytes(limits::COMMIT_BYTES);
                say!(self, "errors.over_bring_checkpoint_after", path, limit)
            }
            FileFault::TooDeep => {
                let limit = limits::SCHEMA_DEPTH;
                say!(self, "errors.columns_nested_over_levels", path, limit)
            }
            FileFault::Text => say!(self, "errors.text_such_csv_json", path),
            FileFault::NotParquet => say!(self, "errors.not_parquet_file_choose", path),
            FileFault::FooterTooLarge => {
                let limit = self.bytes(limits::FOOTER_BYTES);
                say!(self, "errors.footer_over_rewrite_fewer", path, limit)
            }
            FileFault::Damaged(detail) => {
                let detail = code(detail);
                say!(self, "errors.cannot_decoded_if_damaged", path, detail)
            }
            FileFault::JulianTimestamps(column) => {
                let column = code(column);
                say!(self, "errors.holds_timestamps_before_1900", path, column)
            }
            FileFault::ColumnMismatch(column) => {
                let column = code(column);
                say!(self, "errors.does_not_match_tables", path, column)
            }
        }
    }

    fn log_fault(self, fault: &LogFault) -> String {
        let log = code("_delta_log");
        match fault {
            LogFault::MissingCommit(version) => say!(self, "errors.commit_missing_log_no", version, log),
            LogFault::Gap { missing, last_whole } => {
                say!(self, "errors.commit_missing_log_no_whole", missing, log, last_whole)
            }
            LogFault::SchemaTooDeep => {
                let most = limits::SCHEMA_DEPTH;
                say!(self, "errors.tables_schema_nests_structs", most)
            }
            LogFault::BadCommit { path, line } => {
                let path = code(path);
                say!(self, "errors.line_not_valid_delta", line, path)
            }
            LogFault::NoMetadata => say!(self, "errors.log_lacks_tables_protocol", log),
            LogFault::BadSchema => say!(self, "errors.schema_log_not_valid"),
            LogFault::ReaderVersion(version) => say!(self, "errors.table_needs_delta_reader", version),
            LogFault::ReaderFeature(feature) => {
                let feature = code(feature);
                say!(self, "errors.table_uses_delta_feature", feature)
            }
            LogFault::TypeChange { column, from, to } => {
                let [column, from, to] = [column, from, to].map(|name| code(name));
                say!(self, "errors.was_changed_type_widening", column, from, to)
            }
            LogFault::NoSuchVersion { version, newest } => say!(self, "errors.no_version_newest", version, newest),
        }
    }

    pub fn notice(self, notice: &Notice) -> String {
        match notice {
            Notice::LeftOut { path, fault } => {
                let fault = self.file_fault(path, fault);
                say!(self, "errors.left_out", fault)
            }
            Notice::TypesDiffer { column, kept, other } => {
                let column = code(column);
                say!(self, "errors.some_files_others_bounds", column, kept, other)
            }
            Notice::GarbledFolders(column) => {
                let column = code(column);
                say!(self, "errors.some_folders_names_not", column)
            }
            Notice::CheckpointUnusable(version) => say!(self, "errors.checkpoint_version_cannot_read", version),
            Notice::LogBehindHint(version) => say!(self, "errors.log_mentions_version_missing", version),
            Notice::LogGap { missing, newest } => say!(self, "errors.not_tables_latest_version", newest, missing),
            Notice::FoldersMerged(folders) => self.folders_merged(folders),
            Notice::OnePartition(folder) => {
                let folder = code(folder);
                say!(self, "errors.one_partition_table_drop", folder)
            }
            Notice::EmptyCommit(version) => say!(self, "errors.commit_empty_if_download", version),
            Notice::AddedAndRemoved { version, path } => {
                let path = code(path);
                say!(self, "errors.commit_both_adds_removes", version, path)
            }
            Notice::ChecksumDiffers { version, files, bytes } => {
                let (files, bytes) = (self.count(*files, Noun::File), self.number(*bytes));
                say!(self, "errors.crc_version_records_bytes", version, files, bytes)
            }
            Notice::CatalogManaged(version) => say!(self, "errors.catalog_manages_table_may", version),
            Notice::FilesElsewhere(count) => {
                let files = self.count(*count, Noun::File);
                say!(self, "errors.log_points_outside_folder", files)
            }
            Notice::VersionBroken { version, missing, total } => {
                let files = self.share(*missing, *total, Noun::File);
                say!(self, "errors.time_travel_version_fails", version, files)
            }
            Notice::FilesMissing { missing, total } => {
                let files = self.share(*missing, *total, Noun::File);
                say!(self, "errors.data_missing_only_logs", files)
            }
        }
    }
}
