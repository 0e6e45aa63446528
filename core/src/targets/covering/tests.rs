use super::Overlap;
use crate::targets::{LaneLayout, LaneMask, RegClass, SubIndex, Subtarget, Target, Triple};

fn class_of(triple: &str, cpu: &str, name: &str) -> (Subtarget, RegClass) {
    let triple = Triple::parse(triple).unwrap();
    let target = Target::get(triple.arch).unwrap();
    (Subtarget::new(target, triple, cpu, &[]), target.class_named(name).unwrap())
}

/// From one bit for each word to the lanes of those words.
fn words(subtarget: &Subtarget, class: RegClass) -> impl Fn(u64) -> LaneMask {
    let parts = LaneLayout::new(subtarget, class).parts(&[]);
    move |choice| {
        let chosen = parts.iter().enumerate().filter(|(word, _)| choice >> word & 1 == 1);
        chosen.fold(LaneMask::NONE, |sum, (_, part)| sum | part.0)
    }
}

/// Checks that both algorithms name exactly `lanes`, and the default each lane once.
/// Returns whether the old one named some lane twice.
fn check(subtarget: &Subtarget, class: RegClass, lanes: LaneMask) -> bool {
    let target = subtarget.target;
    let named_count = |overlap| {
        let indexes: Vec<SubIndex> = subtarget.covering_indexes(class, lanes, overlap).unwrap();
        assert!(indexes.iter().all(|&index| target.class_has_index(class, index)));
        let masks = indexes.iter().map(|&index| target.index_lanes(index));
        assert_eq!(masks.clone().fold(LaneMask::NONE, |sum, mask| sum | mask), lanes);
        masks.map(LaneMask::count).sum::<u32>()
    };
    assert_eq!(named_count(Overlap::Forbidden), lanes.count(), "{lanes:?} is covered twice");
    named_count(Overlap::Allowed) > lanes.count()
}

#[test]
fn every_set_of_words_of_small_classes_is_covered_once() {
    for (triple, cpu, name, word_count) in [
        ("amdgcn", "gfx900", "vreg_256", 8),
        ("amdgcn", "gfx900", "sgpr_256", 8),
        ("amdgcn", "gfx90a", "areg_192_align2", 6),
        ("hexagon", "", "doubleregs", 2),
        ("arm", "cortex-a9", "qpr_vfp2", 4),
        ("s390x", "", "gr128bit", 4),
    ] {
        let (subtarget, class) = class_of(triple, cpu, name);
        let words = words(&subtarget, class);
        let all = words((1 << word_count) - 1);
        assert_eq!(all, subtarget.target.class_lanes(class), "{name}");
        for choice in 1..1 << word_count {
            check(&subtarget, class, words(choice));
        }
    }
}

#[test]
fn every_set_of_half_words_is_covered_once() {
    let (subtarget, class) = class_of("amdgcn", "gfx1100", "vreg_128");
    for lanes in 1..1 << 8 {
        check(&subtarget, class, LaneMask(lanes));
    }
}

#[test]
fn runs_and_random_sets_of_large_classes_are_covered_once() {
    for (name, step) in [("vreg_1024", 1), ("sreg_1024", 7), ("av_1024_align2", 7)] {
        let (subtarget, class) = class_of("amdgcn", "gfx90a", name);
        let words = words(&subtarget, class);
        let runs = (0..32).flat_map(|first| (first + 1..=32).map(move |end| (first, end)));
        let runs = runs.map(|(first, end)| (1u64 << end) - (1 << first)).step_by(step);
        // Few runs overlap under the old algorithm, and a sample can miss them. Words 1 to 31 do.
        let runs = runs.chain([0xFFFF_FFFE]);
        let next = |seed: &u64| Some(seed.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1));
        // Three words in four are set, so that the wide indexes get their chance.
        let random = std::iter::successors(Some(1), next).map(|bits| (bits | bits << 16) >> 32 | 1);
        let overlapping =
            runs.chain(random.take(30)).filter(|&choice| check(&subtarget, class, words(choice)));
        // Scalar tuples have only aligned parts, which nest.
        assert_eq!(
            overlapping.count() > 0,
            name != "sreg_1024",
            "overlaps of the old algorithm on {name}"
        );
    }
}

#[test]
fn the_old_algorithm_covers_thirty_words_with_two_sixteens() {
    let (subtarget, class) = class_of("amdgcn", "gfx900", "vreg_1024");
    let words = words(&subtarget, class);
    let run = |first: u32, last: u32| words((2 << last) - (1 << first));
    let masks = |overlap| -> Vec<LaneMask> {
        let indexes = subtarget.covering_indexes(class, run(1, 30), overlap).unwrap();
        indexes.into_iter().map(|index| subtarget.target.index_lanes(index)).collect()
    };
    assert_eq!(masks(Overlap::Allowed), [run(1, 16), run(15, 30)]);
    assert_eq!(masks(Overlap::Forbidden), [run(1, 16), run(17, 28), run(29, 30)]);
}

#[test]
fn lanes_that_no_index_names_have_no_cover() {
    let (subtarget, class) = class_of("x86_64", "", "gr32");
    let low_half =
        subtarget.target.index_lanes(subtarget.target.sub_index_named("sub_16bit").unwrap());
    let top_half = subtarget.target.class_lanes(class) & !low_half;
    assert_eq!(subtarget.covering_indexes(class, top_half, Overlap::Forbidden), None);
}
