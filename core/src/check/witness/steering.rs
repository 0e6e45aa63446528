//! Runs that are sent along the way on which a goal failed, and from there to the nearest exit.

use std::collections::VecDeque;

use crate::check::align::Product;
use crate::check::attempt::Open;
use crate::exec::machine::Watcher;
use crate::exec::program::{EventKind, Program};
use crate::exec::seeds::Seed;

/// Of a longer way, only the ends are followed.
const MAX_WAYPOINTS: usize = 12;
const UNREACHABLE: u32 = u32::MAX;

pub struct Route<'a> {
    program: &'a Program<'a>,
    /// For each waypoint and then for the exits, how many forks away from it each position is.
    distances: Vec<(Option<usize>, Vec<u32>)>,
}

pub struct Driver<'a> {
    route: &'a Route<'a>,
    seed: Seed,
    reached: usize,
    forks: u64,
    /// For how many more forks the run may go its own way.
    patience: u64,
}

impl<'a> Route<'a> {
    pub fn new(program: &'a Program<'a>, product: &Product, open: &Open) -> Self {
        let mut nodes: Vec<_> =
            open.edges.iter().flatten().copied().chain([open.obligation.node]).collect();
        nodes.dedup();
        if nodes.len() > MAX_WAYPOINTS {
            nodes.drain(MAX_WAYPOINTS / 2..nodes.len() - MAX_WAYPOINTS / 2);
        }
        let mut earlier: Vec<Vec<usize>> = vec![Vec::new(); program.code.len() + 1];
        for position in 0..program.code.len() {
            program.successors(position).into_iter().for_each(|to| earlier[to].push(position));
        }
        let returns = |&position: &usize| {
            let event = program.step(position).and_then(|step| step.event.as_ref());
            event.is_some_and(|it| {
                matches!(it.kind, EventKind::Return | EventKind::TailCall | EventKind::End)
            })
        };
        let waypoints =
            nodes.into_iter().filter_map(|node| product.nodes[node].traces[0].first()?.position());
        let mut distances: Vec<_> =
            waypoints.map(|it| (Some(it), distances_to(&earlier, vec![it]))).collect();
        distances.push((
            None,
            distances_to(&earlier, (0..program.code.len()).filter(returns).collect()),
        ));
        Self { program, distances }
    }

    pub fn driver(&self, seed: Seed) -> Driver<'_> {
        Driver { route: self, seed, reached: 0, forks: 0, patience: patience(seed, 0) }
    }
}

fn patience(seed: Seed, waypoint: usize) -> u64 {
    [0, 2, 8, 40][seed.random(waypoint) as usize % 4]
}

fn distances_to(earlier: &[Vec<usize>], goals: Vec<usize>) -> Vec<u32> {
    let mut distances = vec![UNREACHABLE; earlier.len()];
    goals.iter().for_each(|&goal| distances[goal] = 0);
    let mut pending = VecDeque::from(goals);
    while let Some(position) = pending.pop_front() {
        for &from in &earlier[position] {
            if distances[from] == UNREACHABLE {
                distances[from] = distances[position] + 1;
                pending.push_back(from);
            }
        }
    }
    distances
}

impl Watcher for Driver<'_> {
    fn position(&mut self, position: usize) {
        if self.route.distances[self.reached].0 == Some(position) {
            self.reached += 1;
            self.patience = patience(self.seed, self.reached);
        }
    }

    fn fork(&mut self, position: usize, natural: usize) -> usize {
        let (arms, distances) = (
            self.route.program.code[position].arms().unwrap_or_default(),
            &self.route.distances[self.reached].1,
        );
        let open: Vec<usize> =
            (0..arms.len()).filter(|&arm| distances[arms[arm]] != UNREACHABLE).collect();
        self.forks += 1;
        if self.patience == 0 || open.is_empty() {
            return (0..arms.len())
                .min_by_key(|&arm| (distances[arms[arm]], arm != natural))
                .unwrap_or(natural);
        }
        self.patience -= 1;
        let random = self.seed.random((position, self.forks)) as usize;
        if open.contains(&natural) && !random.is_multiple_of(4) {
            natural
        } else {
            open[random / 4 % open.len()]
        }
    }
}
