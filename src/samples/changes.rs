//! What each command does to a table, as Spark would write it.

use serde_json::{Value as Json, json};

use super::orders::{Order, PAID, PENDING};
use super::table::{Live, RETENTION, Table, Written};

const BITMAP_MAGIC: u32 = 1_681_511_377;

fn predicate(sql: &str) -> Json {
    json!({"predicate": json!([sql]).to_string()})
}

impl Table {
    fn record_changes(&mut self, changes: &[(Order, &'static str)]) -> Written {
        if self.has_features {
            let (orders, kinds): (Vec<Order>, Vec<&str>) = changes.iter().copied().unzip();
            let path = format!("_change_data/cdc-{:05}.snappy.parquet", self.files_written);
            let bytes = self.shape.parquet(&orders, Some(&kinds), orders.len())?;
            self.actions
                .push(json!({"cdc": {"path": path, "size": bytes.len(), "partitionValues": {}, "dataChange": false}}));
            self.store(&path, bytes);
        }
        Ok(())
    }

    pub fn start_as_one_file(&mut self, orders: &[Order], rows_per_group: usize) -> Written {
        let usual = std::mem::replace(&mut self.rows_per_group, rows_per_group);
        self.add(orders, true)?;
        self.commit("CONVERT", json!({"numFiles": 1}), &[("numConvertedFiles", 1)]);
        self.rows_per_group = usual;
        Ok(())
    }

    pub fn append(&mut self, orders: &[Order], rows_per_file: usize) -> Written {
        orders.chunks(rows_per_file).try_for_each(|orders| self.add(orders, true))?;
        let metrics = [("numFiles", orders.len().div_ceil(rows_per_file)), ("numOutputRows", orders.len())];
        self.commit("WRITE", json!({"mode": "Append"}), &metrics);
        Ok(())
    }

    /// Rewrites the files with a pending order that `matches`, with those paid. With `arrivals`, it is a MERGE.
    pub fn pay(&mut self, sql: &str, matches: impl Fn(&Order) -> bool, arrivals: &[Order]) -> Written {
        let matches = |order: &Order| order.status == PENDING && matches(order);
        let (mut files, mut changes) =
            (self.take(|file| file.rows().any(|(_, order)| matches(&order)), true), Vec::new());
        for order in files.iter_mut().flatten().filter(|order| matches(order)) {
            changes.push((*order, "update_preimage"));
            order.status = PAID;
            changes.push((*order, "update_postimage"));
        }
        let updated = changes.len() / 2;
        changes.extend(arrivals.iter().map(|order| (*order, "insert")));
        if changes.is_empty() {
            return Ok(());
        }
        files.extend((!arrivals.is_empty()).then(|| arrivals.to_vec()));
        files.iter().try_for_each(|orders| self.add(orders, true))?;
        self.record_changes(&changes)?;
        match arrivals.len() {
            0 => self.commit("UPDATE", predicate(sql), &[("numUpdatedRows", updated)]),
            inserted => self.commit(
                "MERGE",
                predicate(sql),
                &[("numTargetRowsUpdated", updated), ("numTargetRowsInserted", inserted)],
            ),
        }
        Ok(())
    }

    pub fn delete(&mut self, sql: &str, matches: impl Fn(&Order) -> bool) -> Written {
        let rows = self.live.iter().flat_map(Live::rows).map(|(_, order)| order);
        let changes = Vec::from_iter(rows.filter(&matches).map(|order| (order, "delete")));
        if changes.is_empty() {
            return Ok(());
        }
        if self.has_features {
            self.hide(matches)?;
        } else {
            for mut orders in self.take(|file| file.rows().any(|(_, order)| matches(&order)), true) {
                orders.retain(|order| !matches(order));
                if !orders.is_empty() {
                    self.add(&orders, true)?;
                }
            }
        }
        self.record_changes(&changes)?;
        self.commit("DELETE", predicate(sql), &[("numDeletedRows", changes.len())]);
        Ok(())
    }

    /// With deletion vectors, which share one file.
    fn hide(&mut self, matches: impl Fn(&Order) -> bool) -> Written {
        let (id, mut vectors) = (self.files_written as u128, vec![1_u8]);
        let path = format!("deletion_vector_00000000-0000-0000-0000-{id:012x}.bin");
        for mut file in std::mem::take(&mut self.live) {
            let doomed = Vec::from_iter(file.rows().filter(|(_, order)| matches(order)).map(|(row, _)| row));
            if !doomed.is_empty() {
                self.remove(&file.add, true);
                file.deleted.extend(doomed);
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
                let [length, checksum] = [bitmap.len() as u32, crc32fast::hash(&bitmap)].map(u32::to_be_bytes);
                vectors.extend([&length[..], &bitmap, &checksum].concat());
                self.actions.push(json!({"add": file.add}));
                file.vector_path = Some(path.clone());
            }
            self.live.push(file);
        }
        self.store(&path, vectors.into());
        Ok(())
    }

    /// Ends an `OPTIMIZE`, which has taken and added files.
    pub fn commit_optimized(&mut self, parameters: Json) {
        let count = |kind: &str| self.actions.iter().filter(|action| action.get(kind).is_some()).count();
        self.commit("OPTIMIZE", parameters, &[("numRemovedFiles", count("remove")), ("numAddedFiles", count("add"))]);
    }

    pub fn cluster_by(&mut self, keys: &[String]) {
        let domain = json!({"clusteringColumns": Json::from_iter(keys.iter().map(|key| json!([key]))), "domainName": "delta.clustering"});
        let parameters = json!({"oldClusteringColumns": self.keys.join(","), "newClusteringColumns": keys.join(",")});
        self.actions.push(self.protocol(true));
        self.actions.push(json!({"domainMetadata": {"domain": "delta.clustering", "configuration": domain.to_string(), "removed": false}}));
        self.keys = keys.into();
        self.commit("CLUSTER BY", parameters, &[]);
    }

    pub fn vacuum(&mut self) {
        let cutoff = self.now - RETENTION;
        let due = self.stored.extract_if(.., |_, file| file.dead_since.is_some_and(|since| since < cutoff));
        let sizes = Vec::from_iter(due.map(|(_, file)| file.bytes.len()));
        let metrics = [("numFilesToDelete", sizes.len()), ("sizeOfDataToDelete", sizes.iter().sum())];
        self.commit(
            "VACUUM START",
            json!({"retentionCheckEnabled": true, "defaultRetentionMillis": RETENTION}),
            &metrics,
        );
        self.commit("VACUUM END", json!({"status": "COMPLETED"}), &[("numDeletedFiles", sizes.len())]);
    }
}
