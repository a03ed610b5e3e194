// Generics, closures, trait objects, constant arguments and a name outside ASCII.
use std::collections::BTreeMap;
use std::hint::black_box;

struct Window<const N: usize, const EXACT: bool>([u32; N]);

impl<const N: usize, const EXACT: bool> Window<N, EXACT> {
    #[inline(never)]
    fn größe(&self) -> u32 {
        self.0.iter().map(|count| count * 3).sum()
    }
}

#[inline(never)]
fn keep<T>(value: T) -> T {
    black_box(value)
}

#[no_mangle]
pub extern "C" fn count_words(seed: u32) -> u32 {
    let text = format!("{seed} green bottles, {} green bottles", seed / 2);
    let mut counts = BTreeMap::new();
    let words: Box<dyn Iterator<Item = &str>> = Box::new(text.split(' '));
    for word in keep(words) {
        *counts.entry(word.to_uppercase()).or_insert(0u32) += 1;
    }
    let mut sorted: Vec<_> = counts.into_iter().collect();
    sorted.sort_by_key(|(word, count)| (*count, word.len()));
    let length: for<'a> fn(&'a str) -> usize = |word| word.len();
    keep((keep(length)(&text), [-1i8; 2], keep((count_words as extern "C" fn(u32) -> u32,))));
    keep(Window::<3, true>([seed, sorted[0].1, 2])).größe()
}
