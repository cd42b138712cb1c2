//! Holds the paths of many files in blocks, so that growing to a million never copies them all.

const PATHS_PER_BLOCK: usize = 4096;

#[derive(Default)]
pub struct FilePaths {
    /// Each has its paths one after another, and where each of them ends.
    blocks: Vec<(String, Vec<usize>)>,
}

impl FilePaths {
    pub fn push(&mut self, path: &str) {
        let (text, ends) = match self.blocks.last_mut() {
            Some((text, ends)) if ends.len() < PATHS_PER_BLOCK => {
                text.push_str(path);
                return ends.push(text.len());
            }
            Some((text, _)) => {
                text.shrink_to_fit();
                (String::with_capacity(text.len() + text.len() / 8), Vec::with_capacity(PATHS_PER_BLOCK))
            }
            None => Default::default(),
        };
        self.blocks.push((text, ends));
        self.push(path);
    }

    /// Empty past the end.
    pub fn get(&self, index: usize) -> &str {
        let (block, place) = (index / PATHS_PER_BLOCK, index % PATHS_PER_BLOCK);
        let Some((text, ends)) = self.blocks.get(block).filter(|(_, ends)| place < ends.len()) else { return "" };
        &text[place.checked_sub(1).map_or(0, |before| ends[before])..ends[place]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_come_back_as_they_went_in() {
        let (mut paths, count) = (FilePaths::default(), 2 * PATHS_PER_BLOCK + 1);
        let path = |index: usize| format!("{}/{index}", "é".repeat(index % 5));
        (0..count).for_each(|index| paths.push(&path(index)));
        assert!((0..count).all(|index| paths.get(index) == path(index)));
        assert_eq!(paths.get(count), "");
    }
}
