// Prints what Khronos's validator finds in each file, as a JSON list.
const validate = (path) => require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(path)));
Promise.all(process.argv.slice(2).map(validate)).then((reports) => console.log(JSON.stringify(reports.map((each) => each.issues))));
