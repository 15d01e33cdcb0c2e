//! Spreads work over threads that end with the call. A pool would be global state, and would cost a
//! small input more time than it takes to compile.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// How many threads to use, if `useful` of them would have work. A limit of 0 means all cores.
pub fn thread_count(limit: usize, useful: usize) -> usize {
    match limit {
        _ if useful <= 1 => 1,
        0 => thread::available_parallelism().map_or(1, usize::from).min(useful),
        _ => limit.min(useful),
    }
}

/// Does `work` on every item, with one thread for each worker, and keeps the items' order.
/// The first worker, which must exist, runs on the calling thread.
pub fn map<W: Send, T: Sync, R: Send>(
    workers: &mut [W],
    items: &[T],
    work: impl Fn(&mut W, &T) -> R + Sync,
) -> Vec<R> {
    let (first, others) = workers.split_at_mut(1);
    let first = &mut first[0];
    if others.is_empty() {
        return items.iter().map(|item| work(first, item)).collect();
    }
    let next = AtomicUsize::new(0);
    let drain = |worker: &mut W| -> Vec<(usize, R)> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(worker, items.get(index)?)))).collect()
    };
    let mut results = thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let start = |worker| thread::Builder::new().spawn_scoped(scope, || drain(worker)).ok();
        let threads: Vec<_> = others.iter_mut().filter_map(start).collect();
        let mut results = drain(first);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Like [`map`], but `work` takes a group of items and gives a result for each. A group's sizes add
/// up to at most `most`, unless it has one item. The largest items come first: buffers then grow once,
/// and the threads end together.
pub fn map_in_groups<W: Send, T: Sync, R: Send>(
    workers: &mut [W],
    items: &[T],
    size: impl Fn(&T) -> u64,
    most: u64,
    work: impl Fn(&mut W, &[&T]) -> Vec<R> + Sync,
) -> Vec<R> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| Reverse(size(&items[index])));
    let sorted: Vec<&T> = order.iter().map(|&index| &items[index]).collect();
    let (mut groups, mut rest) = (Vec::new(), &sorted[..]);
    while let Some((first, others)) = rest.split_first() {
        let mut sum = size(first);
        let fits = |item: &&&T| {
            sum = sum.saturating_add(size(item));
            sum <= most
        };
        groups.extend(rest.split_off(..=others.iter().take_while(fits).count()));
    }
    let results = map(workers, &groups, |worker, group| work(worker, group));
    let mut results: Vec<_> = order.into_iter().zip(results.into_iter().flatten()).collect();
    results.sort_by_cached_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_done_once_and_order_is_kept() {
        let items: Vec<u32> = (0..1000).collect();
        let mut counts = [0; 4];
        let doubled = map(&mut counts, &items, |count, item| {
            *count += 1;
            2 * item
        });
        assert!(doubled.into_iter().eq((0..2000).step_by(2)));
        assert_eq!(counts.iter().sum::<u32>(), 1000);
    }

    #[test]
    fn groups_start_with_the_largest_item_and_order_is_kept() {
        let mut done = [Vec::new()];
        let work = |done: &mut Vec<Vec<u64>>, group: &[&u64]| {
            done.push(group.iter().map(|&&item| item).collect());
            group.iter().map(|&item| 2 * item).collect()
        };
        let doubled = map_in_groups(&mut done, &[2, 12, 1, 5, 4], |&item| item, 9, work);
        assert_eq!(doubled, [4, 24, 2, 10, 8]);
        assert_eq!(done[0], [&[12][..], &[5, 4], &[2, 1]]);
    }
}
