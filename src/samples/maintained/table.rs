//! Just enough of a Delta writer for the sample: with deletion vectors and change data, as Spark writes them.

use bytes::Bytes;
use indexmap::IndexMap;
use parquet::errors::ParquetError;
use roaring::RoaringTreemap;
use serde_json::{Value as Json, json};

use crate::samples::orders::Order;
use crate::samples::write;

pub const HOUR: i64 = 3_600_000;
const NAME: &str = "vendas";
const RETENTION: i64 = 168 * HOUR;
const ROWS_PER_FILE: usize = 2_500;
const BITMAP_MAGIC: u32 = 1_681_511_377;

type Written = Result<(), ParquetError>;

struct Live {
    add: Json,
    orders: Vec<Order>,
    deleted: RoaringTreemap,
}

impl Live {
    fn rows(&self) -> impl Iterator<Item = (u64, Order)> {
        (0..).zip(self.orders.iter().copied()).filter(|(row, _)| !self.deleted.contains(*row))
    }
}

#[derive(Default)]
pub struct Table {
    /// In epoch milliseconds. Each commit takes an hour.
    pub now: i64,
    live: Vec<Live>,
    stored: IndexMap<String, Bytes>,
    written: usize,
    /// Each file that no version needs any longer, and since when.
    dead: Vec<(String, i64)>,
    /// The actions of the commit under way.
    actions: Vec<Json>,
    log: Vec<(String, Bytes)>,
}

impl Table {
    pub fn store(&mut self, path: &str, bytes: Bytes) {
        self.stored.insert(format!("{NAME}/{path}"), bytes);
        self.written += 1;
    }

    pub fn into_files(self) -> Vec<(String, Bytes)> {
        self.stored.into_iter().chain(self.log).collect()
    }

    fn add(&mut self, orders: &[Order], changes_data: bool) -> Written {
        let (path, bytes) =
            (format!("part-{:05}.snappy.parquet", self.written), write::parquet(orders, ROWS_PER_FILE)?);
        let mut stats = write::statistics(orders);
        // `valor` lies past the columns that the table keeps statistics for.
        for kind in ["minValues", "maxValues", "nullCount"] {
            stats[kind].as_object_mut().and_then(|columns| columns.remove("valor"));
        }
        let add = json!({
            "path": path, "size": bytes.len(), "partitionValues": {}, "modificationTime": self.now,
            "dataChange": changes_data, "stats": stats.to_string(),
        });
        self.store(&path, bytes);
        self.actions.push(json!({"add": add}));
        self.live.push(Live { add, orders: orders.into(), deleted: RoaringTreemap::new() });
        Ok(())
    }

    fn remove(&mut self, add: &Json, changes_data: bool) {
        let mut remove = json!({"path": add["path"], "size": add["size"], "deletionTimestamp": self.now, "dataChange": changes_data});
        add.get("deletionVector").inspect(|vector| remove["deletionVector"] = (*vector).clone());
        self.actions.push(json!({"remove": remove}));
    }

    /// Removes the files from the `first`th on, and gives their rows.
    fn take(&mut self, first: usize, changes_data: bool) -> Vec<Order> {
        let taken = self.live.split_off(first);
        for file in &taken {
            self.remove(&file.add, changes_data);
            self.dead.extend(file.add["path"].as_str().map(|path| (path.into(), self.now)));
        }
        taken.iter().flat_map(Live::rows).map(|(_, order)| order).collect()
    }

    fn record_changes(&mut self, changes: &[(Order, &str)]) -> Written {
        let (path, bytes) =
            (format!("_change_data/cdc-{:05}.snappy.parquet", self.written), write::change_data(changes)?);
        self.actions
            .push(json!({"cdc": {"path": path, "size": bytes.len(), "partitionValues": {}, "dataChange": false}}));
        self.store(&path, bytes);
        self.dead.push((path, self.now));
        Ok(())
    }

    fn commit(&mut self, operation: &str, parameters: Json, metrics: &[(&str, usize)]) {
        let metrics: Json = metrics.iter().map(|(name, count)| (*name, count.to_string())).collect();
        let mut actions = vec![json!({"commitInfo": {
            "timestamp": self.now, "operation": operation, "operationParameters": parameters,
            "operationMetrics": metrics, "engineInfo": "Skipmap",
        }})];
        if self.log.is_empty() {
            let [_, mut metadata] = write::table_actions();
            metadata["metaData"]["configuration"] = json!({
                "delta.enableChangeDataFeed": "true", "delta.enableDeletionVectors": "true",
                "delta.dataSkippingNumIndexedCols": "6",
            });
            let protocol = json!({"protocol": {
                "minReaderVersion": 3, "minWriterVersion": 7,
                "readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors", "changeDataFeed"],
            }});
            actions.extend([protocol, metadata]);
        }
        actions.append(&mut self.actions);
        self.log.push(write::commit(NAME, self.log.len(), &actions));
        self.now += HOUR;
    }

    pub fn append(&mut self, orders: &[Order]) -> Written {
        self.add(orders, true)?;
        self.commit("WRITE", json!({"mode": "Append"}), &[("numFiles", 1), ("numOutputRows", orders.len())]);
        Ok(())
    }

    /// Rewrites the two newest files with their pending orders paid, and adds `arrivals`.
    fn pay(&mut self, arrivals: &[Order]) -> Result<usize, ParquetError> {
        let (mut orders, mut changes) = (self.take(self.live.len().saturating_sub(2), true), Vec::new());
        for order in orders.iter_mut().filter(|order| order.status == "pendente") {
            changes.push((*order, "update_preimage"));
            order.status = "pago";
            changes.push((*order, "update_postimage"));
        }
        let updated = changes.len() / 2;
        changes.extend(arrivals.iter().map(|order| (*order, "insert")));
        [&orders, arrivals].concat().chunks(ROWS_PER_FILE).try_for_each(|orders| self.add(orders, true))?;
        self.record_changes(&changes).map(|()| updated)
    }

    pub fn settle_pending(&mut self) -> Written {
        let updated = self.pay(&[])?;
        self.commit("UPDATE", json!({"predicate": "[\"status = 'pendente'\"]"}), &[("numUpdatedRows", updated)]);
        Ok(())
    }

    pub fn merge(&mut self, arrivals: &[Order]) -> Written {
        let metrics = [("numTargetRowsUpdated", self.pay(arrivals)?), ("numTargetRowsInserted", arrivals.len())];
        self.commit("MERGE", json!({"predicate": "[\"t.pedido_id = s.pedido_id\"]"}), &metrics);
        Ok(())
    }

    /// Hides rows with deletion vectors, which share one file.
    pub fn delete(&mut self, predicate: &str, matches: impl Fn(&Order) -> bool) -> Written {
        let (id, mut vectors, mut changes) = (self.written as u128, vec![1_u8], Vec::new());
        for mut file in std::mem::take(&mut self.live) {
            let doomed: Vec<(u64, Order)> = file.rows().filter(|(_, order)| matches(order)).collect();
            if !doomed.is_empty() {
                self.remove(&file.add, true);
                file.deleted.extend(doomed.iter().map(|(row, _)| *row));
                changes.extend(doomed.into_iter().map(|(_, order)| (order, "delete")));
                let mut bitmap = BITMAP_MAGIC.to_le_bytes().to_vec();
                file.deleted.serialize_into(&mut bitmap)?;
                file.add["deletionVector"] = json!({
                    "storageType": "u", "pathOrInlineDv": z85::encode(id.to_be_bytes()), "offset": vectors.len(),
                    "sizeInBytes": bitmap.len(), "cardinality": file.deleted.len(),
                });
                let mut stats: Json =
                    serde_json::from_str(file.add["stats"].as_str().unwrap_or_default()).unwrap_or_default();
                stats["tightBounds"] = false.into();
                (file.add["stats"], file.add["dataChange"]) = (stats.to_string().into(), true.into());
                vectors.extend(
                    [&(bitmap.len() as u32).to_be_bytes()[..], &bitmap, &crc32fast::hash(&bitmap).to_be_bytes()]
                        .concat(),
                );
                self.actions.push(json!({"add": file.add}));
            }
            self.live.push(file);
        }
        self.store(&format!("deletion_vector_00000000-0000-0000-0000-{id:012x}.bin"), vectors.into());
        self.record_changes(&changes)?;
        self.commit(
            "DELETE",
            json!({"predicate": json!([predicate]).to_string()}),
            &[("numDeletedRows", changes.len())],
        );
        Ok(())
    }

    pub fn optimize(&mut self) -> Written {
        let (before, mut orders) = (self.live.len(), self.take(0, false));
        orders.sort_by_key(|order| order.state);
        orders.chunks(ROWS_PER_FILE).try_for_each(|orders| self.add(orders, false))?;
        let metrics = [("numRemovedFiles", before), ("numAddedFiles", self.live.len())];
        self.commit("OPTIMIZE", json!({"zOrderBy": "[\"estado\"]"}), &metrics);
        Ok(())
    }

    pub fn vacuum(&mut self) {
        let due = self.dead.iter().filter(|(_, since)| *since < self.now - RETENTION);
        let deleted: Vec<Bytes> =
            due.filter_map(|(path, _)| self.stored.shift_remove(&format!("{NAME}/{path}"))).collect();
        let metrics =
            [("numFilesToDelete", deleted.len()), ("sizeOfDataToDelete", deleted.iter().map(Bytes::len).sum())];
        self.commit(
            "VACUUM START",
            json!({"retentionCheckEnabled": true, "defaultRetentionMillis": RETENTION}),
            &metrics,
        );
        self.commit("VACUUM END", json!({"status": "COMPLETED"}), &[("numDeletedFiles", deleted.len())]);
    }
}
