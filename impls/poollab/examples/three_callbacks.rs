//! Three callbacks on one future. A stage moves its value to one dependent, so share it first.

use std::error::Error;

use poollab::completable::{all_of, supply_async};

#[derive(Clone)]
struct Order {
    id: u32,
    cents: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    // ANCHOR: recipe
    let order = supply_async(|| Ok(Order { id: 7, cents: 1250 }))?.shared();

    // They run in no promised order, and one that fails does not stop the others.
    let email = order
        .branch()
        .then_apply(|order| Ok(format!("mailed order {}", order.id)));
    let ledger = order
        .branch()
        .then_apply(|order| Ok(format!("booked {} cents", order.cents)));
    let audit = order
        .branch()
        .then_apply(|_| Err("the audit log is full".into()))
        .exceptionally(|failure| Ok(format!("not audited: {failure}")));

    let done = all_of([email, ledger, audit]).join()?;
    // ANCHOR_END: recipe
    println!("{}", done.join("\n"));
    assert_eq!(
        done,
        [
            "mailed order 7",
            "booked 1250 cents",
            "not audited: the audit log is full"
        ]
    );
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
