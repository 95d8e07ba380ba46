//! A directed graph of numbered nodes: inlinks, distances and PageRank.

use std::collections::VecDeque;

const DAMPING: f64 = 0.85;
/// Scores average 1 and are given to three decimals.
const TOLERANCE: f64 = 1e-5;
const MOST_ROUNDS: usize = 200;

/// A link between two nodes. It is packed into eight bytes, since a crawl has one for each link.
#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub from: u32,
    to_and_follow: u32,
}

impl Edge {
    #[inline]
    pub fn new(from: u32, to: u32, is_followed: bool) -> Self {
        Self { from, to_and_follow: to << 1 | u32::from(is_followed) }
    }

    pub fn to(self) -> u32 {
        self.to_and_follow >> 1
    }

    pub fn is_followed(self) -> bool {
        self.to_and_follow & 1 == 1
    }
}

/// Each node's distinct neighbours, other than itself.
#[derive(Debug)]
pub struct Graph {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    pub fn new(nodes: usize, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        let edges = edges.filter(|edge| edge.from != edge.to());
        let mut ends = vec![0; nodes + 1];
        edges.clone().for_each(|edge| ends[edge.from as usize + 1] += 1);
        (1..=nodes).for_each(|node| ends[node] += ends[node - 1]);
        let mut targets = vec![0; ends[nodes] as usize];
        for edge in edges {
            let place = &mut ends[edge.from as usize];
            targets[*place as usize] = edge.to();
            *place += 1;
        }
        Self::without_repeats(&ends[..nodes], targets)
    }

    fn without_repeats(ends: &[u32], mut targets: Vec<u32>) -> Self {
        let mut last_linked_from = vec![u32::MAX; ends.len()];
        let mut starts = vec![0];
        let (mut read, mut kept) = (0, 0);
        for (node, end) in (0..).zip(ends) {
            for place in read..*end as usize {
                let target = targets[place];
                if std::mem::replace(&mut last_linked_from[target as usize], node) != node {
                    targets[kept] = target;
                    kept += 1;
                }
            }
            read = *end as usize;
            starts.push(kept as u32);
        }
        targets.truncate(kept);
        Self { starts, targets }
    }

    fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn neighbours(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    pub fn inlinks(&self) -> Vec<u32> {
        let mut inlinks = vec![0; self.nodes()];
        self.targets.iter().for_each(|target| inlinks[*target as usize] += 1);
        inlinks
    }

    pub fn distances(&self, start: u32) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.nodes()];
        distances[start as usize] = Some(0);
        let mut waiting = VecDeque::from([(start, 0)]);
        while let Some((node, distance)) = waiting.pop_front() {
            for next in self.neighbours(node as usize) {
                if distances[*next as usize].is_none() {
                    distances[*next as usize] = Some(distance + 1);
                    waiting.push_back((*next, distance + 1));
                }
            }
        }
        distances
    }

    /// Returns each node's PageRank times the number of nodes. A node with no way out shares its rank with all.
    pub fn scores(&self) -> Vec<f64> {
        let nodes = self.nodes();
        let mut scores = vec![1.0; nodes];
        let mut received = vec![0.0; nodes];
        for _ in 0..MOST_ROUNDS {
            let mut shared = 0.0;
            for (node, score) in scores.iter().enumerate() {
                match self.neighbours(node) {
                    [] => shared += score / nodes as f64,
                    neighbours => {
                        let share = score / neighbours.len() as f64;
                        neighbours.iter().for_each(|next| received[*next as usize] += share);
                    }
                }
            }
            let mut largest_change: f64 = 0.0;
            for (score, received) in scores.iter_mut().zip(&mut received) {
                let next = 1.0 - DAMPING + DAMPING * (std::mem::take(received) + shared);
                largest_change = largest_change.max((next - *score).abs());
                *score = next;
            }
            if largest_change < TOLERANCE {
                break;
            }
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn repeats_and_order_change_nothing_and_scores_average_one(pairs in prop::collection::vec((0..8u32, 0..8u32), 0..30)) {
            let edges = || pairs.iter().map(|(from, to)| Edge::new(*from, *to, true));
            let (once, twice) = (Graph::new(8, edges()), Graph::new(8, edges().rev().chain(edges())));
            prop_assert_eq!((once.inlinks(), once.distances(0)), (twice.inlinks(), twice.distances(0)));
            prop_assert!((once.scores().iter().sum::<f64>() - 8.0).abs() < 1e-6);
        }
    }
}
