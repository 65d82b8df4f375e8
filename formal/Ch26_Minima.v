(** Chapter 26: the layers that compute the plateaus.

    A set of entries is split into halves, again and again. Each part has a
    number for each choice of its nodes, the least of their ramps. The layers
    make the numbers of a set from those of its halves. *)
From Lemmaformer Require Export Ch26_Interpolant.

(** * Splitting a set of entries *)

Inductive Splitting := OneEntry | Halves (first second : Splitting).

Section Splittings.
Local Open Scope nat_scope.

Fixpoint set_size (t : Splitting) : nat :=
  match t with OneEntry => 1 | Halves l r => set_size l + set_size r end.

(** The layer that makes the set's numbers. *)
Fixpoint level (t : Splitting) : nat :=
  match t with OneEntry => 0 | Halves l r => S (max (level l) (level r)) end.

(** How many numbers the set has. *)
Definition choices (M : nat) (t : Splitting) : nat := S M ^ set_size t.

(** How many channels it takes to store the numbers of its parts. *)
Fixpoint storage (M : nat) (t : Splitting) : nat :=
  match t with
  | OneEntry => 0
  | Halves l r => choices M l + storage M l + (choices M r + storage M r)
  end.

(** Split n entries into ⌈n/2⌉ and ⌊n/2⌋, for at most [rounds] rounds. *)
Fixpoint halving (rounds n : nat) : Splitting :=
  match rounds with
  | O => OneEntry
  | S k => if n <=? 1 then OneEntry
           else Halves (halving k ((n + 1) / 2)) (halving k (n / 2))
  end.

(** Choice number p of n nodes: the digits of p in base M + 1. *)
Fixpoint choice (M n p : nat) : list nat :=
  match n with
  | O => []
  | S n => p / S M ^ n :: choice M n (p mod S M ^ n)
  end.
End Splittings.

(** * The weights *)

Section Construction.
Context {T : Type} (N : Numbers T).
Variables (M gathered : nat).

(** The layer that adds write · σ(read · x + bias). *)
Definition one_neuron (bias : T) (read write : nat -> T) : FeedForward T :=
  {| width := 1; W1 _ := read; b1 _ := bias;
     W2 i _ := write i; b2 _ := #0%number |}.

(** Below, number p of a set is written along the vector [out p].

    The ramps of entry e come from σ(1), and σ(M x_e − k) for k = 0, ..., M.
    Python: [facets.ramps]. *)
Definition ramp_neurons (e : nat) (out : nat -> nat -> T) :=
  one_neuron #1%number (fun _ => #0%number) (out O) ::
  map (fun k => one_neuron (- %k)%number
         (fun c => axis N (Nat.add gathered e) c * %M)%number
         (fun c => (if (k <? M)%nat then out (S k) c else #0) -
                   (if (k =? 0)%nat then #0 else out k c))%number)
    (seq 0 (S M)).

(** σ(p) − σ(p − q), for each p in the m channels from A on, and each q in the
    n channels from B on. Python: [facets.minima]. *)
Definition minimum_neurons (A m B n : nat) (out : nat -> nat -> T) :=
  map (fun p => one_neuron #0%number (axis N (A + p))
         (fun c => shadow N n (fun _ => #1%number)
                     (fun q => out (p * n + q)%nat c)))
    (seq 0 m) ++
  flat_map (fun p => map (fun q =>
      let a := (A + p)%nat in let b := (B + q)%nat in
      let pair := (p * n + q)%nat in
      one_neuron #0%number (fun c => axis N a c - axis N b c)%number
        (fun c => - out pair c)%number)
    (seq 0 n)) (seq 0 m).

(** The neurons of layer h, for the set [t] of entries from number [e] on. Its
    parts are stored in the channels from [A] on.
    Python: [facets.interpolating_layers]. *)
Fixpoint set_neurons (t : Splitting) (e A : nat) (out : nat -> nat -> T)
    (h : nat) : list (FeedForward T) :=
  match t with
  | OneEntry => if (h =? 0)%nat then ramp_neurons e out else []
  | Halves l r =>
    let B := (A + choices M l + storage M l)%nat in
    set_neurons l e (A + choices M l) (fun p => axis N (A + p)) h ++
    set_neurons r (e + set_size l) (B + choices M r)
      (fun q => axis N (B + q)) h ++
    if (h =? level t)%nat
    then minimum_neurons A (choices M l) B (choices M r) out else []
  end.
End Construction.

(** * Their size *)

Section Size.
Local Open Scope nat_scope.

Lemma two_halves n : exists a b,
  (n + 1) / 2 = a /\ n / 2 = b /\ a + b = n /\ b <= a <= b + 1.
Proof.
  exists ((n + 1) / 2), (n / 2).
  pose proof (Nat.div_mod (n + 1) 2).
  pose proof (Nat.div_mod n 2).
  pose proof (Nat.mod_upper_bound (n + 1) 2).
  pose proof (Nat.mod_upper_bound n 2).
  lia.
Qed.

Lemma halving_size k : forall n, 1 <= n <= k -> set_size (halving k n) = n.
Proof.
  induction k as [|k IH]; intros n Hn; [lia|].
  cbn [halving].
  destruct (two_halves n) as (a & b & -> & -> & halves).
  destruct (Nat.leb_spec n 1); cbn [set_size]; rewrite ?IH; lia.
Qed.

Lemma halving_level k :
  forall n, 1 <= n <= k -> level (halving k n) = Nat.log2_up n.
Proof.
  induction k as [|k IH]; intros n Hn; [lia|].
  cbn [halving].
  destruct (two_halves n) as (a & b & -> & -> & halves).
  destruct (Nat.leb_spec n 1); [now rewrite Nat.log2_up_eqn0|].
  cbn [level].
  rewrite !IH by lia.
  rewrite Nat.max_l by (apply Nat.log2_up_le_mono; lia).
  assert (n = 2 * a \/ n = 2 * b + 1) as [-> | ->] by lia.
  - rewrite Nat.log2_up_double; lia.
  - destruct (Nat.eq_dec a b); [lia|].
    rewrite Nat.log2_up_succ_double, (Nat.log2_up_eqn a) by lia.
    now replace (Nat.pred a) with b by lia.
Qed.

(** There are 2n − 2 parts, and none has more than ⌈n/2⌉ entries. *)
Lemma halving_storage M m k : forall n, 1 <= n <= k -> n <= 2 * m ->
  storage M (halving k n) + 2 * S M ^ m <= 2 * n * S M ^ m.
Proof.
  induction k as [|k IH]; intros n Hn Hm; [lia|].
  cbn [halving].
  destruct (two_halves n) as (a & b & -> & -> & <- & halves).
  destruct (Nat.leb_spec (a + b) 1); cbn [storage]; [nia|].
  unfold choices.
  rewrite !halving_size by lia.
  pose proof (IH a ltac:(lia) ltac:(lia)).
  pose proof (IH b ltac:(lia) ltac:(lia)).
  pose proof (Nat.pow_le_mono_r (S M) a m ltac:(lia) ltac:(lia)).
  pose proof (Nat.pow_le_mono_r (S M) b m ltac:(lia) ltac:(lia)).
  lia.
Qed.

Lemma choices_of_halves M l r :
  choices M (Halves l r) = choices M l * choices M r.
Proof. apply Nat.pow_add_r. Qed.

Lemma choices_of_one M : choices M OneEntry = S M.
Proof. apply Nat.pow_1_r. Qed.

Lemma several_choices M t : 1 <= M -> 2 <= choices M t.
Proof.
  intros HM.
  induction t; rewrite ?choices_of_one, ?choices_of_halves; nia.
Qed.

Lemma no_neurons_above M g t : forall e A out h,
  level t < h -> set_neurons REALS M g t e A out h = [].
Proof.
  induction t as [|l IHl r IHr]; intros e A out h above; cbn [set_neurons].
  - now destruct h.
  - destruct (Nat.eqb_spec h (level (Halves l r))); [lia|].
    cbn [level] in above.
    now rewrite IHl, IHr by lia.
Qed.

(** A sum of numbers that are at least 2 is at most their product. *)
Lemma set_neurons_few M g t : 1 <= M -> forall e A out h,
  length (set_neurons REALS M g t e A out h) <= 2 * choices M t.
Proof.
  intros HM.
  induction t as [|l IHl r IHr]; intros e A out h; cbn [set_neurons].
  - rewrite choices_of_one.
    unfold ramp_neurons.
    destruct (h =? 0); cbn [length]; rewrite ?map_length, ?seq_length; lia.
  - pose proof (several_choices M l HM).
    pose proof (several_choices M r HM).
    rewrite choices_of_halves.
    destruct (Nat.eqb_spec h (level (Halves l r))) as [-> | other].
    + rewrite !no_neurons_above by (cbn [level]; lia).
      unfold minimum_neurons.
      cbn [app].
      rewrite app_length, map_length, (flat_map_size _ (choices M r)).
      * rewrite seq_length.
        nia.
      * intros p.
        now rewrite map_length, seq_length.
    + rewrite app_nil_r, app_length.
      eapply Nat.le_trans; [apply Nat.add_le_mono; [apply IHl | apply IHr]|].
      nia.
Qed.

Lemma set_neurons_single M g t : forall e A out h,
  Forall (fun F => width F = 1) (set_neurons REALS M g t e A out h).
Proof.
  induction t as [|l IHl r IHr]; intros e A out h; cbn [set_neurons].
  - destruct (h =? 0); constructor; [reflexivity|].
    now apply Forall_map, Forall_forall.
  - rewrite !Forall_app.
    repeat split; auto.
    destruct (h =? _); [|constructor].
    apply Forall_app.
    split.
    + now apply Forall_map, Forall_forall.
    + apply Forall_flat_map, Forall_forall.
      intros p _.
      now apply Forall_map, Forall_forall.
Qed.
End Size.

(** * Numbering the choices *)

Lemma choice_first_digit M n k p : (p < S M ^ n)%nat ->
  choice M (S n) (k * S M ^ n + p) = k :: choice M n p.
Proof.
  intros Hp.
  cbn [choice].
  rewrite <- (Nat.div_unique _ _ k p), <- (Nat.mod_unique _ _ k p) by lia.
  reflexivity.
Qed.

Lemma sum_over_choices M n : forall f,
  sum f (all_nodes M n) = Sum (S M ^ n) (fun p => f (choice M n p)).
Proof.
  induction n as [|n IH]; intros f; [reflexivity|].
  cbn [all_nodes].
  rewrite sum_flat_map, Nat.pow_succ_r', Sum_rows.
  apply sum_ext.
  intros k _.
  rewrite sum_map, IH.
  apply Sum_ext.
  intros p Hp.
  now rewrite choice_first_digit.
Qed.

(** The plateau of a pair of choices is the lesser of their plateaus. *)
Lemma plateau_of_pair M x b q a : (q < S M ^ b)%nat ->
  forall e p, (p < S M ^ a)%nat ->
  plateau M x e (choice M (a + b) (p * S M ^ b + q)) =
  Rmin (plateau M x e (choice M a p)) (plateau M x (e + a) (choice M b q)).
Proof.
  intros Hq.
  induction a as [|a IH]; intros e p Hp.
  - replace p with O by (simpl in Hp; lia).
    rewrite Nat.add_0_r.
    symmetry.
    apply Rmin_right, plateau_range.
  - assert (positive : (S M ^ a <> 0)%nat) by now apply Nat.pow_nonzero.
    pose proof (Nat.mod_upper_bound p _ positive) as rest.
    replace (p * S M ^ b + q)%nat
      with (p / S M ^ a * S M ^ (a + b) + (p mod S M ^ a * S M ^ b + q))%nat.
    2: { rewrite (Nat.div_mod p _ positive) at 3.
         rewrite Nat.pow_add_r.
         ring. }
    cbn [Nat.add].
    rewrite choice_first_digit by (rewrite Nat.pow_add_r; nia).
    cbn [choice plateau].
    rewrite IH by exact rest.
    rewrite Nat.add_succ_r.
    apply Rmin_assoc.
Qed.

(** * What the neurons add *)

(** What a list of neurons adds to channel c of the token z. *)
Definition added_by (C : nat) (Fs : list (FeedForward R)) (z : token) c : R :=
  sum (fun F => correction C F z c) Fs.

Lemma one_neuron_adds C bias read write z c :
  correction C (one_neuron REALS bias read write) z c =
  write c * relu (dot C read z + bias).
Proof.
  rewrite correction_weights.
  unfold Sum.
  simpl.
  ring.
Qed.

Lemma dot_of_two_axes C a b k z : (a < C)%nat -> (b < C)%nat ->
  dot C (fun c => axis REALS a c + k * axis REALS b c) z = z a + k * z b.
Proof.
  intros Ha Hb.
  rewrite <- (dot_axis C a z Ha), <- (dot_axis C b z Hb).
  unfold dot, Sum.
  rewrite <- sum_scal, <- sum_plus.
  apply sum_ext.
  intros c _.
  ring.
Qed.

(** Numbers that are written to consecutive channels. *)
Lemma written_inside A n y p : (p < n)%nat ->
  Sum n (fun q => axis REALS (A + q) (A + p) * y q) = y p.
Proof.
  intros Hp.
  rewrite (Sum_single _ _ p Hp).
  - rewrite axis_same.
    ring.
  - intros q _ other.
    rewrite axis_other by lia.
    ring.
Qed.

Lemma nothing_written n (out : nat -> R) y :
  (forall p, (p < n)%nat -> out p = 0) -> Sum n (fun p => out p * y p) = 0.
Proof.
  intros zero.
  apply sum_zero.
  intros p ->%in_range%zero.
  ring.
Qed.

Lemma ramp_neurons_add C M g e out z c : (g + e < C)%nat ->
  added_by C (ramp_neurons REALS M g e out) z c =
  Sum (S M) (fun k => out k c * node_ramp M k (z (g + e)%nat)).
Proof.
  intros He.
  unfold added_by, ramp_neurons.
  cbn [sum].
  rewrite sum_map, one_neuron_adds.
  unfold dot at 1, Sum at 1.
  reals.
  rewrite sum_zero, relu_on by (intros; lra).
  set (hinge k := relu (INR M * z (g + e)%nat - INR k)).
  rewrite (sum_ext _ (fun k =>
    (if (k <? M)%nat then out (S k) c else 0) * hinge k +
    -1 * ((if (k =? 0)%nat then 0 else out k c) * hinge k))).
  2: { intros k _.
       rewrite one_neuron_adds, dot_scale, dot_axis by exact He.
       reals.
       unfold hinge, Rminus.
       ring. }
  (* Hinge k starts ramp k + 1, and ends ramp k. *)
  rewrite sum_plus, sum_scal.
  repeat change (sum ?f (seq 0 ?n)) with (Sum n f).
  rewrite Sum_S, Nat.ltb_irrefl, !(Sum_add 1 M).
  rewrite (Sum_ext M (fun k => out (1 + k)%nat c * node_ramp M (1 + k) _)
    (fun k => (if (k <? M)%nat then out (S k) c else 0) * hinge k +
              -1 * (out (S k) c * hinge (S k)))).
  - unfold Sum.
    rewrite sum_plus, sum_scal.
    simpl.
    ring.
  - intros k ->%Nat.ltb_lt.
    cbn [Nat.add node_ramp].
    unfold hinge.
    replace (INR M * z (g + e)%nat - INR (S k) + 1)
      with (INR M * z (g + e)%nat - INR k) by (rewrite S_INR; ring).
    ring.
Qed.

Lemma minimum_neurons_add C A m B n out z c :
  (A + m <= C)%nat -> (B + n <= C)%nat ->
  added_by C (minimum_neurons REALS A m B n out) z c =
  Sum m (fun p => Sum n (fun q => out (p * n + q)%nat c *
    (relu (z (A + p)%nat) - relu (z (A + p)%nat - z (B + q)%nat)))).
Proof.
  intros HA HB.
  unfold added_by, minimum_neurons.
  rewrite sum_app, sum_map, sum_flat_map, <- sum_plus.
  apply sum_ext.
  intros p Hp%in_range.
  rewrite one_neuron_adds, dot_axis, shadow_dot, sum_map by lia.
  unfold dot, Sum.
  rewrite Rmult_comm, <- sum_scal, <- sum_plus.
  apply sum_ext.
  intros q Hq%in_range.
  rewrite one_neuron_adds.
  reals.
  replace (dot C _ z) with (z (A + p)%nat - z (B + q)%nat).
  - rewrite !Rplus_0_r.
    ring.
  - transitivity (z (A + p)%nat + -1 * z (B + q)%nat); [ring|].
    rewrite <- (dot_of_two_axes C) by lia.
    apply Sum_ext.
    intros i _.
    ring.
Qed.

(** * The layers compute the plateaus *)

Section Correctness.
Variables C M g : nat.
Local Notation neurons := (set_neurons REALS M g).

Lemma halves_add l r e A out h z c :
  let B := (A + choices M l + storage M l)%nat in
  added_by C (neurons (Halves l r) e A out h) z c =
  added_by C (neurons l e (A + choices M l) (fun p => axis REALS (A + p)) h)
    z c +
  added_by C (neurons r (e + set_size l) (B + choices M r)
                (fun q => axis REALS (B + q)) h) z c +
  if (h =? level (Halves l r))%nat
  then added_by C (minimum_neurons REALS A (choices M l) B (choices M r) out)
         z c
  else 0.
Proof.
  cbn [set_neurons].
  unfold added_by.
  rewrite !sum_app.
  destruct (h =? _)%nat; cbn [sum]; ring.
Qed.

(** Outside its storage, a set writes only along [out], and in its own layer. *)
Lemma set_is_silent t : forall e A out h z c,
  (g + e + set_size t <= C)%nat -> (A + storage M t <= C)%nat ->
  (c < A \/ A + storage M t <= c)%nat ->
  h <> level t \/ (forall p, (p < choices M t)%nat -> out p c = 0) ->
  added_by C (neurons t e A out h) z c = 0.
Proof.
  induction t as [|l IHl r IHr]; cbn [set_size storage];
    intros e A out h z c He HA outside quiet.
  - cbn [set_neurons].
    destruct (Nat.eqb_spec h 0); [|reflexivity].
    destruct quiet as [|quiet]; [easy|].
    rewrite choices_of_one in quiet.
    rewrite ramp_neurons_add by lia.
    now apply nothing_written.
  - rewrite halves_add, IHl, IHr
      by (lia || (right; intros p Hp; apply axis_other; lia)).
    destruct (Nat.eqb_spec h (level (Halves l r))); [|ring].
    destruct quiet as [|quiet]; [easy|].
    rewrite choices_of_halves in quiet.
    rewrite minimum_neurons_add, !Rplus_0_l by lia.
    apply sum_zero.
    intros p Hp%in_range.
    apply nothing_written.
    intros q Hq.
    apply quiet.
    clear - Hp Hq.
    nia.
Qed.

(** A channel that starts at zero, and that only layer k writes to. *)
Lemma written_once (y step : nat -> R) k :
  y O = 0 -> (forall h, y (S h) = y h + step h) ->
  (forall h, h <> k -> step h = 0) -> forall h, (k < h)%nat -> y h = step k.
Proof.
  intros start next quiet h later.
  rewrite <- (Sum_single h step k later) by auto.
  clear later.
  induction h as [|h IH]; [exact start|].
  now rewrite next, Sum_S, IH.
Qed.

(** Let [z h] be a token as it enters layer h, with the input x in the channels
    from [g] on. *)
Variables (x : nat -> R) (z : nat -> token).

(** Channel c starts at zero, and only these neurons write to it. *)
Definition written_by (Fs : nat -> list (FeedForward R)) (c : nat) : Prop :=
  z O c = 0 /\ forall h, z (S h) c = z h c + added_by C (Fs h) (z h) c.

Lemma written_by_fewer Fs Gs c :
  written_by Fs c ->
  (forall h, added_by C (Fs h) (z h) c = added_by C (Gs h) (z h) c) ->
  written_by Gs c.
Proof.
  intros [start next] same.
  split; [exact start|].
  intros h.
  now rewrite <- same.
Qed.

(** Then after its own layer, a set has written each of its numbers. *)
Lemma set_writes_plateaus t : forall e A out,
  (g + e + set_size t <= C)%nat -> (A + storage M t <= C)%nat ->
  (forall k, (e <= k < e + set_size t)%nat -> z O (g + k)%nat = x k) ->
  (forall c, (A <= c < A + storage M t)%nat ->
     written_by (neurons t e A out) c /\
     forall p, (p < choices M t)%nat -> out p c = 0) ->
  forall c h, (c < A \/ A + storage M t <= c)%nat -> (level t < h)%nat ->
  written_by (neurons t e A out) c ->
  z h c = Sum (choices M t)
            (fun p => out p c * plateau M x e (choice M (set_size t) p)).
Proof.
  induction t as [|l IHl r IHr];
    intros e A out He HA input own c h outside later [start next].
  all: rewrite (written_once (fun h => z h c) _ _ start next
         (fun h other => set_is_silent _ _ _ _ _ _ _ He HA outside
                           (or_introl other)) h later).
  all: clear h later start next; cbn [set_size storage] in *.
  - (* For a single entry they are the ramps. *)
    cbn [set_neurons level Nat.eqb].
    rewrite ramp_neurons_add, input, choices_of_one by lia.
    apply Sum_ext.
    intros k _.
    cbn [choice plateau Nat.pow].
    now rewrite Nat.div_1_r, Rmin_left by apply node_ramp_range.
  - set (m := choices M l) in *.
    set (n := choices M r) in *.
    set (B := (A + m + storage M l)%nat).
    (* In the storage, the last neurons write nothing. *)
    assert (last_silent : forall c y, (A <= c < B + n + storage M r)%nat ->
      added_by C (minimum_neurons REALS A m B n out) y c = 0).
    { intros c' y Hc.
      rewrite minimum_neurons_add by lia.
      apply sum_zero.
      intros p Hp%in_range.
      apply nothing_written.
      intros q Hq.
      apply own; [lia|].
      rewrite choices_of_halves.
      fold m n.
      clear - Hp Hq.
      nia. }
    (* So each half has its own channels to itself, *)
    assert (first_own : forall c, (A <= c < B)%nat ->
      written_by (neurons l e (A + m) (fun p => axis REALS (A + p))) c).
    { intros c' Hc.
      eapply written_by_fewer; [apply own; lia|].
      intros h.
      rewrite halves_add.
      fold m n B.
      rewrite last_silent, (set_is_silent r)
        by (lia || (right; intros p Hp; apply axis_other; lia)).
      destruct (h =? _)%nat; ring. }
    assert (second_own : forall c, (B <= c < B + n + storage M r)%nat ->
      written_by (neurons r (e + set_size l) (B + n)
                    (fun q => axis REALS (B + q))) c).
    { intros c' Hc.
      eapply written_by_fewer; [apply own; lia|].
      intros h.
      rewrite halves_add.
      fold m n B.
      rewrite last_silent, (set_is_silent l)
        by (lia || (right; intros p Hp; apply axis_other; lia)).
      destruct (h =? _)%nat; ring. }
    rewrite halves_add, Nat.eqb_refl.
    fold m n B.
    rewrite !no_neurons_above by (cbn [level]; lia).
    rewrite minimum_neurons_add by lia.
    cbn [added_by sum].
    rewrite !Rplus_0_l, choices_of_halves, Sum_rows.
    fold m n.
    apply Sum_ext.
    intros p Hp.
    apply Sum_ext.
    intros q Hq.
    f_equal.
    (* and has stored its numbers there in an earlier layer. *)
    rewrite (IHl e (A + m)%nat (fun p => axis REALS (A + p))) with
      (c := (A + p)%nat), (IHr (e + set_size l)%nat (B + n)%nat
      (fun q => axis REALS (B + q))) with (c := (B + q)%nat).
    + (* The least of p and q is σ(p) − σ(p − q), because p ≥ 0. *)
      rewrite !written_inside by assumption.
      unfold n, choices.
      rewrite plateau_of_pair by assumption.
      pose proof (plateau_range M x (choice M (set_size l) p) e) as nonneg.
      clear - nonneg.
      unfold Rmin.
      relus.
    + lia.
    + lia.
    + intros k Hk.
      apply input.
      lia.
    + intros c' Hc.
      split; [apply second_own | intros; apply axis_other]; lia.
    + lia.
    + cbn [level].
      lia.
    + apply second_own.
      lia.
    + lia.
    + lia.
    + intros k Hk.
      apply input.
      lia.
    + intros c' Hc.
      split; [apply first_own | intros; apply axis_other]; lia.
    + lia.
    + cbn [level].
      lia.
    + apply first_own.
      lia.
Qed.
End Correctness.
