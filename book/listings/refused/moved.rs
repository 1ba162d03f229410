// error[E0382]
// ANCHOR: all
fn main() {
    let mut orders = vec!["tea"];
    let packer = std::thread::spawn(move || println!("packing {orders:?}"));
    orders.push("cake");
    packer.join().unwrap();
}
// ANCHOR_END: all
