//! Divides a rectangle into tiles whose areas follow their sizes.

use serde::{Deserialize, Serialize};

/// In fractions of the whole map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rectangle {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// One rectangle for each size, with its share of the area. `aspect` is the map's width over its height.
pub fn treemap(sizes: &[u64], aspect: f32) -> Vec<Rectangle> {
    let mut tiles = Vec::new();
    split(sizes, Rectangle { x: 0.0, y: 0.0, width: 1.0, height: 1.0 }, aspect, &mut tiles);
    tiles
}

/// Cuts across the longer side, as near to halves as the order of the sizes allows.
fn split(sizes: &[u64], area: Rectangle, aspect: f32, tiles: &mut Vec<Rectangle>) {
    if sizes.len() < 2 {
        return tiles.extend(sizes.iter().map(|_| area));
    }
    let weight = |sizes: &[u64]| sizes.iter().map(|size| (*size).max(1) as f64).sum::<f64>();
    let share = |cut: usize| (weight(&sizes[..cut]) / weight(sizes)) as f32;
    let cut = (1..sizes.len()).min_by(|a, b| (share(*a) - 0.5).abs().total_cmp(&(share(*b) - 0.5).abs())).unwrap_or(1);
    let Rectangle { x, y, width, height } = area;
    let (first, second) = if width * aspect >= height {
        let left = width * share(cut);
        (Rectangle { width: left, ..area }, Rectangle { x: x + left, width: width - left, ..area })
    } else {
        let top = height * share(cut);
        (Rectangle { height: top, ..area }, Rectangle { y: y + top, height: height - top, ..area })
    };
    split(&sizes[..cut], first, aspect, tiles);
    split(&sizes[cut..], second, aspect, tiles);
}

#[cfg(test)]
mod tests {
    use super::treemap;

    #[test]
    fn each_tile_has_its_share_of_the_area() {
        let sizes = [900, 50, 30, 15, 5];
        for (tile, size) in treemap(&sizes, 1.5).iter().zip(sizes) {
            assert!((tile.width * tile.height - size as f32 / 1000.0).abs() < 1e-5);
        }
    }
}
