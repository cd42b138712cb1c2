//! The selected layout: before and after in the range chart, and its partitions as a map.

use skipmap::protocol::{Comparison, Layouts, Summary, Tile};
use yew::prelude::*;

use crate::chart::{Legend, RangeChart};
use crate::page::Page;
use crate::text::{Noun, Text};

pub fn view(page: &Page, report: &Layouts, comparison: &Comparison, table: &Summary) -> Html {
    let text = page.text();
    let noun_now = if table.is_one_parquet_file() { Noun::RowGroup } else { Noun::File };
    let sides = [(text.now(), &comparison.before, noun_now), (text.partitioned(), &comparison.after, Noun::File)];
    html! {
        <div class="split">
            <section class="card">
                <div class="toolbar">
                    <h2>{text.before_and_after()}</h2>
                    <span class="spacer" />
                    <Legend scene={comparison.before.clone()} />
                </div>
                <div class="before-after">
                    for (title, scene, noun) in sides {
                        <div>
                            <h3>{title}<span class="muted">{" · "}{text.reads_units(scene.read, scene.count, noun)}</span></h3>
                            <RangeChart scene={scene.clone()} {noun} filtered={report.filtered} />
                        </div>
                    }
                </div>
            </section>
            <aside>
                <section class="card">
                    <h2>{text.partition_map()}</h2>
                    <ul class="map">{for comparison.map.iter().map(|tile| self::tile(tile, text))}</ul>
                    <p class="muted">{text.partition_map_caption()}</p>
                </section>
            </aside>
        </div>
    }
}

fn tile(tile: &Tile, text: Text) -> Html {
    let name = text.tile_name(tile);
    let [x, y, width, height] =
        [tile.place.x, tile.place.y, tile.place.width, tile.place.height].map(|share| (share * 1e4).round() as u32);
    let style = format!("--x: {x}; --y: {y}; --width: {width}; --height: {height}");
    let class = if tile.key.is_empty() {
        "rest"
    } else if tile.read > 0 {
        "read"
    } else {
        "skipped"
    };
    let title = format!("{name} · {} · ≈ {}", text.count(tile.rows, Noun::Row), text.bytes(tile.bytes));
    html! { <li {class} {style} {title}><span>{name}</span></li> }
}
