use std::sync::atomic::AtomicUsize;
use std::sync::mpsc;

use futures_util::FutureExt;
use futures_util::future::join_all;
use runtime::{Data, Game};

use super::*;
use crate::config::Instances;

const FOR_EVER: Duration = Duration::MAX;
/// No call of these tests takes so long.
const AMPLE: Duration = Duration::from_secs(3600);

fn lanes(places: usize, allowance: Duration) -> Arc<Lanes> {
    let game = Game::load(&Data::default()).unwrap();
    Lanes::new(Supply::new(game, Instances::Reuse, Default::default()), places, allowance)
}

fn taken<T>(turn: Turn<T>) -> Result<T, Error> {
    let Turn::Taken(result) = turn else { panic!("the call had no turn") };
    result
}

#[tokio::test]
async fn calls_run_in_order_but_for_those_whose_callers_have_gone_or_lost_patience() {
    let (lanes, ran, waiting) = (lanes(1, AMPLE), Arc::new(Mutex::new(Vec::new())), Arc::new(()));
    let (open, gate) = mpsc::channel::<()>();
    let mut first = Box::pin(lanes.run(Lane::Quick, FOR_EVER, waiting.clone(), move |_| Ok(gate.recv())));
    assert!(first.as_mut().now_or_never().is_none());
    let call = |number: u32, patience| {
        let ran = ran.clone();
        Box::pin(lanes.run(Lane::Quick, patience, waiting.clone(), move |_| {
            ran.lock().unwrap().push(number);
            Ok(())
        }))
    };
    let mut calls: Vec<_> = (0..4).map(|number| call(number, FOR_EVER)).collect();
    for call in &mut calls {
        assert!(call.now_or_never().is_none());
    }
    drop(calls.remove(1));
    assert!(matches!(call(4, Duration::ZERO).await, Turn::Missed));
    assert_eq!(Arc::strong_count(&waiting), 1 + 3);

    drop(open);
    assert!(taken(first.await).is_ok());
    assert!(join_all(calls).await.into_iter().all(|turn| taken(turn).is_ok()));
    assert_eq!((&ran.lock().unwrap()[..], Arc::strong_count(&waiting)), (&[0, 2, 3][..], 1));
}

#[tokio::test]
async fn a_call_that_panics_fails_alone() {
    let lanes = lanes(1, AMPLE);
    let failing = lanes.run::<()>(Lane::Quick, FOR_EVER, (), |_| panic!("on purpose"));
    let (failed, next) = tokio::join!(failing, lanes.run(Lane::Quick, AMPLE, (), |_| Ok(7)));
    assert!(matches!(taken(failed), Err(Error::Host(_))));
    assert_eq!(taken(next).unwrap(), 7);
}

/// The heavy calls never look at their flag, as a guest does not within one frame.
#[tokio::test]
async fn any_mix_of_calls_is_answered_within_the_bound_on_instances_and_leaves_every_place_free() {
    for seed in 0..6 {
        let (rng, places) = (&mut fastrand::Rng::with_seed(seed), 1 + seed as usize % 2);
        let (lanes, running) = (lanes(places, Duration::from_millis(1)), Arc::new(AtomicUsize::new(0)));
        let calls = (0..40).map(|_| {
            let (lane, running) = (if rng.u8(..5) == 0 { Lane::Slow } else { Lane::Quick }, running.clone());
            let work = Duration::from_millis(if rng.bool() { rng.u64(..20) } else { 0 });
            lanes.run(lane, FOR_EVER, (), move |_| {
                let (at_once, clock) = (running.fetch_add(1, Relaxed) + 1, ThreadClock::start());
                while clock.elapsed() < work {}
                running.fetch_sub(1, Relaxed);
                Ok(at_once)
            })
        });
        let most = join_all(calls).await.into_iter().map(|turn| taken(turn).unwrap()).max().unwrap();
        assert!(most <= places * INSTANCES_A_PLACE, "seed {seed}: {most} at once");
        while !lanes.board().threads.is_empty() {
            sleep(Duration::from_millis(1)).await;
        }
        assert_eq!(lanes.board().taken, [0, 0], "seed {seed}");
    }
}
