//! Jobs, and the order that their buffers give them.

use crate::graphs::{self, ended, filled, submit};
use crate::plans::{self, compile, signal};
use crate::simulated;
use kikori_kernel::{Slice, Type};
use kikori_runtime::*;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

fn devices() -> [Device; 5] {
    let device = simulated::device;
    [
        Device::cpu(),
        Device::portable(),
        device(1 << 20, true),
        device(1 << 20, false),
        device(32, true),
    ]
}

#[test]
fn random_graphs_equal_sequential_execution() {
    graphs::random_graphs_equal_sequential_execution(&devices(), 200);
}

#[test]
fn an_independent_job_overtakes_a_blocked_one() {
    devices().iter().for_each(graphs::an_independent_job_overtakes_a_blocked_one);
}

#[test]
fn failure_reaches_dependants_and_no_others() {
    devices().iter().for_each(graphs::failure_reaches_dependants_and_no_others);
}

#[test]
fn a_chain_makes_one_upload_and_one_download() {
    devices()[2..4].iter().for_each(graphs::a_chain_makes_one_upload_and_one_download);
}

#[test]
fn a_job_gives_what_a_call_gives() {
    let xs: Vec<_> = signal(300).iter().map(|x| (x * 4.0).round() + 5.0).collect();
    for (plan, scalars) in plans::of_one_signal() {
        let arguments: Vec<_> = [Slice::new(&xs).into()]
            .into_iter()
            .chain(scalars.iter().copied().map(Argument::Scalar))
            .collect();
        let direct = compile(plan.clone(), &Device::cpu());
        let (expected, len) =
            (direct.call(&arguments).unwrap(), direct.lengths(&arguments).unwrap()[0]);
        for device in devices() {
            let input = Buffer::from(&xs[..]);
            let output = if len == xs.len() { input.clone() } else { Buffer::new(Type::F32, len) };
            let arguments: Vec<_> = [(&input).into()]
                .into_iter()
                .chain(scalars.iter().copied().map(JobArgument::Scalar))
                .collect();
            let mut scalars =
                ended(&compile(plan.clone(), &device).submit(&arguments, &[&output], &[]))
                    .unwrap()
                    .into_iter();
            for result in &expected {
                match result {
                    Returned::Array(array) => assert_eq!(&output.read().unwrap(), array, "{plan}"),
                    // Sections shorter than a block add in another order.
                    Returned::Scalar(scalar) => assert!(
                        (scalars.next().unwrap().to_f64() / scalar.to_f64() - 1.0).abs() < 1e-5
                    ),
                }
            }
        }
    }
}

#[test]
fn a_long_chain_fails_without_nesting() {
    let (combine, gate, buffer) = (graphs::combine(&Device::cpu()), HostEvent::new(), filled(1));
    submit(&combine, [&buffer; 3], 1, &[gate.event()]);
    (0..100_000).for_each(|_| drop(submit(&combine, [&buffer; 3], 1, &[])));
    gate.fail("cancelled");
    assert_eq!(
        ended(&buffer.fetch()),
        Err(Error::Dependency(Error::Host("cancelled".into()).into()))
    );
}

#[test]
fn threads_that_submit_across_each_other_do_not_deadlock() {
    let (combine, a, b) = (graphs::combine(&Device::cpu()), filled(1), filled(2));
    std::thread::scope(|scope| {
        for buffers in [[&a, &a, &b], [&b, &b, &a]] {
            let combine = &combine;
            scope.spawn(move || {
                ended(
                    &(0..5000)
                        .map(|_| submit(combine, buffers, 3, &[]))
                        .reduce(|_, last| last)
                        .unwrap(),
                )
                .unwrap()
            });
        }
    });
}

#[test]
fn events_call_back_and_wake_futures() {
    struct Signal(mpsc::Sender<&'static str>);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            self.0.send("woken").unwrap();
        }
    }
    let (gate, (sender, receiver)) = (HostEvent::new(), mpsc::channel());
    let (waker, mut event) =
        (Waker::from(Arc::new(Signal(sender.clone()))), std::pin::pin!(gate.event()));
    let mut context = Context::from_waker(&waker);
    assert!(
        event.as_mut().poll(&mut context).is_pending()
            && event.as_mut().poll(&mut context).is_pending()
    );
    let late = sender.clone();
    event.then(|_| panic!("a callback's own fault"));
    event.then(move |_| sender.send("called").unwrap());
    assert!(receiver.try_recv().is_err());
    gate.fire();
    event.then(move |_| late.send("called at once").unwrap());
    assert_eq!(receiver.try_iter().collect::<Vec<_>>(), ["woken", "called", "called at once"]);
    assert_eq!(event.poll(&mut context), Poll::Ready(Ok(Vec::new())));
}
