//! Random graphs of jobs, and what any devices must do with them. The GPUs' tests share this file.

use kikori_kernel::{Array, Builder, Combine, Plan, Scalar, Slice, Type};
use kikori_runtime::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);
const LEN: usize = 50;

/// `a * k + b` on `U16`, and the sum of that.
pub fn combine(device: &Device) -> Executable {
    let mut kernel = Builder::new("combine");
    let (a, b, k) = (kernel.input(Type::U16), kernel.input(Type::U16), kernel.parameter(Type::U16));
    let product = kernel.mul(a, k);
    let sum = kernel.add(product, b);
    kernel.output(sum);
    kernel.reduce(Combine::Add, sum);
    let options = Options { device: device.clone(), ..Options::default() };
    Executable::new(Plan::elementwise(kernel.finish(), Vec::new()).into(), &options).unwrap()
}

pub fn submit(
    combine: &Executable,
    [a, b, output]: [&Buffer; 3],
    k: u16,
    after: &[Event],
) -> Event {
    combine.submit(&[a.into(), b.into(), Scalar::from(k).into()], &[output], after)
}

pub fn filled(number: u16) -> Buffer {
    [number; LEN][..].into()
}

pub fn ended(event: &Event) -> Outcome {
    event.wait_timeout(PATIENCE).expect("nothing hangs")
}

fn holds(buffer: &Buffer, number: u16) -> bool {
    buffer.read().unwrap().as_slice() == Slice::new(&[number; LEN])
}

/// Jobs on random devices and buffers, with host events that fire or fail in random order, give
/// what running them one after another would.
pub fn random_graphs_equal_sequential_execution(devices: &[Device], cases: u32) {
    let executables: Vec<_> = devices.iter().map(combine).collect();
    let job = (0..devices.len(), [0..5_usize, 0..5, 0..5], any::<u16>(), 0..12_usize, 0..8);
    let order = Just((0..4).collect::<Vec<usize>>()).prop_shuffle();
    let graph = (prop::collection::vec(job, 1..30), order, 0..12_usize);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&graph, |(jobs, order, failing)| {
        let initial =
            |seed: usize| (0..LEN).map(|i| (i * 31 + seed * 1000) as u16).collect::<Vec<_>>();
        let mut model: Vec<_> = (0..5).map(|seed| Some(initial(seed))).collect();
        let buffers: Vec<Buffer> = (0..5).map(|seed| initial(seed)[..].into()).collect();
        let mut gates: Vec<_> = (0..4).map(|_| Some(HostEvent::new())).collect();
        let mut expectations = Vec::new();
        for (device, [a, b, output], k, gate, action) in jobs {
            if action == 0 {
                model[output] = Some(initial(a));
                buffers[output].write(Array::from(&initial(a)[..])).unwrap();
                continue;
            }
            let after: Vec<_> =
                gates.get(gate).into_iter().flatten().map(HostEvent::event).collect();
            let event =
                submit(&executables[device], [a, b, output].map(|n| &buffers[n]), k, &after);
            let inputs = model[a]
                .as_ref()
                .zip(model[b].as_ref())
                .filter(|_| after.is_empty() || gate != failing);
            model[output] = inputs.map(|(a, b)| {
                a.iter().zip(b).map(|(a, b)| a.wrapping_mul(k).wrapping_add(*b)).collect()
            });
            let sum = model[output]
                .as_ref()
                .map(|ys| ys.iter().fold(0_u16, |sum, y| sum.wrapping_add(*y)));
            expectations.push((event, sum.map(|sum| vec![Scalar::from(sum)])));
        }
        for number in order {
            let gate = gates[number].take().unwrap();
            if number == failing {
                gate.fail("no")
            } else {
                gate.fire()
            }
            std::thread::yield_now();
        }
        for (event, expected) in expectations {
            prop_assert_eq!(ended(&event).ok(), expected);
        }
        for (buffer, expected) in buffers.iter().zip(model) {
            prop_assert_eq!(buffer.read().ok(), expected.map(|ys| Array::from(&ys[..])));
        }
        Ok(())
    });
    outcome.unwrap();
}

pub fn an_independent_job_overtakes_a_blocked_one(device: &Device) {
    let (combine, gate) = (combine(device), HostEvent::new());
    let [shared, late, early, later] = [3, 0, 0, 0].map(filled);
    let blocked = submit(&combine, [&shared, &shared, &late], 2, &[gate.event()]);
    let dependent = submit(&combine, [&late, &shared, &later], 2, &[]);
    ended(&submit(&combine, [&shared, &shared, &early], 1, &[])).unwrap();
    assert!(holds(&early, 6));
    assert_eq!(
        (blocked.wait_timeout(Duration::from_millis(10)), dependent.outcome()),
        (None, None)
    );
    gate.fire();
    assert!(holds(&later, 21));
}

pub fn failure_reaches_dependants_and_no_others(device: &Device) {
    let (combine, gate) = (combine(device), HostEvent::new());
    let [source, first, second] = [1, 0, 0].map(filled);
    submit(&combine, [&source, &source, &first], 1, &[gate.event()]);
    let dependant = submit(&combine, [&first, &first, &second], 1, &[]);
    // This one only overwrites what the others use.
    let overwriter = submit(&combine, [&source, &source, &first], 4, &[]);
    drop(gate);
    assert_eq!(ended(&dependant), Err(Error::Dependency(Error::Dropped.into())));
    assert!(second.read().is_err() && ended(&overwriter).is_ok() && holds(&first, 5));

    let misfit = submit(&combine, [&source, &Buffer::new(Type::U16, 1), &first], 1, &[]);
    let dependant = submit(&combine, [&first, &first, &second], 1, &[]);
    assert_eq!(ended(&dependant), Err(Error::Dependency(ended(&misfit).unwrap_err().into())));
}

pub fn a_chain_makes_one_upload_and_one_download(device: &Device) {
    let (combine, before) = (combine(device), device.transfers());
    let mut buffer = filled(1);
    for step in 0..10 {
        let next = if step % 2 == 0 { Buffer::new(Type::U16, LEN) } else { buffer.clone() };
        submit(&combine, [&buffer, &buffer, &next], 1, &[]);
        buffer = next;
    }
    assert!(holds(&buffer, 1024) && holds(&buffer, 1024));
    assert_eq!(
        device.transfers(),
        Transfers { uploads: before.uploads + 1, downloads: before.downloads + 1 }
    );
}
